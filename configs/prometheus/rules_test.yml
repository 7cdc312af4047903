# promtool test rules rules_test.yml
# Each check lists every alert that is firing, so it also shows that the others are quiet.
rule_files: [rules.yml]
evaluation_interval: 1m
group_eval_order: [lprd-presence, lprd-fixed, lprd-mobile, lprd-all, lprd-accuracy]

tests:
  - name: a fixed unit's faults fire within minutes, a car's later
    interval: 1m
    input_series:
      - {series: 'up{job="lprd", instance="pole", deployment="fixed"}', values: 0x20}
      - {series: 'up{job="lprd", instance="car", deployment="mobile"}', values: 0x20}
      - {series: 'up{job="lprd", instance="unlabelled"}', values: 0x20}
      - {series: 'up{job="other", instance="stranger"}', values: 0x20}
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="LprdDown", instance="pole"}', value: 1}
          - {labels: '{alertname="LprdDown", instance="unlabelled"}', value: 1}
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="LprdDown", instance="pole"}', value: 1}
          - {labels: '{alertname="LprdDown", instance="unlabelled"}', value: 1}
          - {labels: '{alertname="LprdDown", instance="car"}', value: 1}

  - name: cameras that are down or frozen
    interval: 1m
    input_series:
      - {series: 'lprd_camera_up{instance="pole", deployment="fixed", camera="front"}', values: 0x20}
      - {series: 'lprd_camera_frozen{instance="pole", deployment="fixed", camera="front"}', values: 0x20}
      - {series: 'lprd_camera_up{instance="pole", deployment="fixed", camera="rear"}', values: 0x20}
      - {series: 'lprd_camera_frozen{instance="pole", deployment="fixed", camera="rear"}', values: 1x20}
      - {series: 'lprd_camera_up{instance="pole", deployment="fixed", camera="side"}', values: 1x20}
      - {series: 'lprd_camera_up{instance="car", deployment="mobile", camera="front"}', values: 0x20}
      - {series: 'lprd_camera_frozen{instance="car", deployment="mobile", camera="front"}', values: 0x20}
      - {series: 'lprd_camera_up{instance="car", deployment="mobile", camera="rear"}', values: 0x20}
      - {series: 'lprd_camera_frozen{instance="car", deployment="mobile", camera="rear"}', values: 1x20}
      - {series: 'lprd_camera_up{instance="car", deployment="mobile", camera="side"}', values: 1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="LprdCameraDown", instance="pole"}', value: 1}
          - {labels: '{alertname="LprdCameraFrozen", instance="pole"}', value: 1}
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="LprdCameraDown", instance="pole"}', value: 1}
          - {labels: '{alertname="LprdCameraFrozen", instance="pole"}', value: 1}
          - {labels: '{alertname="LprdCameraDown", instance="car"}', value: 1}
          - {labels: '{alertname="LprdCameraFrozen", instance="car"}', value: 1}

  - name: a car that is switched off raises nothing, though its last samples were bad; a fixed unit does
    interval: 1m
    input_series:
      - {series: 'up{job="lprd", instance="pole", deployment="fixed"}', values: 1x10}
      - {series: 'up{job="lprd", instance="car", deployment="mobile"}', values: 1x9 0}
      - {series: 'lprd_camera_up{instance="car", deployment="mobile", camera="front"}', values: 1x9 0}
      - {series: 'lprd_consoles_audible{instance="car", deployment="mobile"}', values: 1x9 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 14m
        exp_samples: []
      - expr: *firing
        eval_time: 21m
        exp_samples: []
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="LprdUnitSilent", instance="pole"}', value: 1}
      - expr: *firing
        eval_time: 6h
        exp_samples:
          - {labels: '{alertname="LprdUnitSilent", instance="pole"}', value: 1}

  - name: few frames, and dropped frames
    interval: 1m
    input_series:
      - {series: 'lprd_camera_up{instance="slow"}', values: 1x20}
      - {series: 'lprd_camera_up{instance="busy"}', values: 1x20}
      - {series: 'lprd_camera_up{instance="fine"}', values: 1x20}
      - {series: 'lprd_frames_captured_total{instance="slow"}', values: 0+120x20}
      - {series: 'lprd_frames_processed_total{instance="slow"}', values: 0+120x20}
      - {series: 'lprd_frames_dropped_total{instance="slow"}', values: 0+0x20}
      - {series: 'lprd_frames_captured_total{instance="busy"}', values: 0+1800x20}
      - {series: 'lprd_frames_processed_total{instance="busy"}', values: 0+1500x20}
      - {series: 'lprd_frames_dropped_total{instance="busy"}', values: 0+300x20}
      - {series: 'lprd_frames_captured_total{instance="fine"}', values: 0+1800x20}
      - {series: 'lprd_frames_processed_total{instance="fine"}', values: 0+1790x20}
      - {series: 'lprd_frames_dropped_total{instance="fine"}', values: 0+10x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: []
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="LprdFpsLow", instance="slow"}', value: 1}
          - {labels: '{alertname="LprdFramesDropped", instance="busy"}', value: 1}

  - name: outputs, with more patience for a car
    interval: 1m
    input_series:
      - {series: 'lprd_outbox_messages{instance="pole", deployment="fixed"}', values: 0+5x90}
      - {series: 'lprd_outbox_messages{instance="car", deployment="mobile"}', values: 0+5x90}
      - {series: 'lprd_outbox_messages{instance="draining"}', values: 900-10x90}
      - {series: 'lprd_output_up{instance="pole", deployment="fixed"}', values: 0x90}
      - {series: 'lprd_output_up{instance="car", deployment="mobile"}', values: 0x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="LprdOutboxGrowing", instance="pole"}', value: 1}
          - {labels: '{alertname="LprdOutputDown", instance="pole"}', value: 1}
      - expr: *firing
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="LprdOutboxGrowing", instance="pole"}', value: 1}
          - {labels: '{alertname="LprdOutputDown", instance="pole"}', value: 1}
          - {labels: '{alertname="LprdOutboxGrowing", instance="car"}', value: 1}
          - {labels: '{alertname="LprdOutputDown", instance="car"}', value: 1}

  - name: only a car needs a console that sounds
    interval: 1m
    input_series:
      - {series: 'lprd_consoles_audible{instance="pole", deployment="fixed"}', values: 0x20}
      - {series: 'lprd_consoles_audible{instance="car", deployment="mobile"}', values: 0x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="LprdNobodyListening", instance="car"}', value: 1}

  - name: lists, disk and config
    interval: 1m
    input_series:
      - {series: 'lprd_hotlist_stale{instance="old"}', values: 1x40}
      - {series: 'lprd_hotlist_stale{instance="starting"}', values: 1x5 0x35}
      - {series: 'lprd_hotlist_last_load_successful{instance="old"}', values: 0x40}
      - {series: 'lprd_disk_free_bytes{instance="full"}', values: 5x40}
      - {series: 'lprd_disk_size_bytes{instance="full"}', values: 100x40}
      - {series: 'lprd_disk_free_bytes{instance="roomy"}', values: 20x40}
      - {series: 'lprd_disk_size_bytes{instance="roomy"}', values: 100x40}
      - {series: 'lprd_store_errors_total{instance="full"}', values: 0x20 1+1x20}
      - {series: 'lprd_config_last_reload_successful{instance="typo"}', values: 0x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 9m
        exp_samples: []
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="LprdHotlistStale", instance="old"}', value: 1}
          - {labels: '{alertname="LprdHotlistNotLoading", instance="old"}', value: 1}
          - {labels: '{alertname="LprdDiskNearlyFull", instance="full"}', value: 1}
          - {labels: '{alertname="LprdStoreFailing", instance="full"}', value: 1}
          - {labels: '{alertname="LprdConfigRefused", instance="typo"}', value: 1}

  - name: the self-test's TPR falls, but not because of a restart
    interval: 1m
    input_series:
      - {series: 'lprd_selftest_true_positive_ratio{instance="worse"}', values: 0.95x20 0.8x40}
      - {series: 'lprd_selftest_runs_total{instance="worse"}', values: 1x20 2x40}
      - {series: 'lprd_selftest_true_positive_ratio{instance="restarted"}', values: 0.95x20 0x40}
      - {series: 'lprd_selftest_runs_total{instance="restarted"}', values: 1x20 0x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: []
      - expr: *firing
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="LprdTprFell", instance="worse"}', value: 1}

  - name: a lens gets dirty, while a quiet road has too few passes to tell
    interval: 1m
    input_series:
      - {series: 'lprd_passes_total{instance="dirty", result="read"}', values: 0+9x360 3243+3x120}
      - {series: 'lprd_passes_total{instance="dirty", result="unread"}', values: 0+1x360 367+7x120}
      - {series: 'lprd_passes_total{instance="quiet", result="read"}', values: 0+0.1x360 36x120}
      - {series: 'lprd_passes_total{instance="quiet", result="unread"}', values: 0x360 0+0.1x120}
    promql_expr_test:
      - expr: *firing
        eval_time: 6h
        exp_samples: []
      - expr: *firing
        eval_time: 8h
        exp_samples:
          - {labels: '{alertname="LprdSureReadsFell", instance="dirty"}', value: 1}

  - name: officers find exact alerts misread
    interval: 1m
    input_series:
      - {series: 'lprd_verdicts_total{instance="poor", subject="exact", verdict="misread"}', values: 0+1x20}
      - {series: 'lprd_verdicts_total{instance="poor", subject="exact", verdict="confirmed"}', values: 0+1x20}
      - {series: 'lprd_verdicts_total{instance="good", subject="exact", verdict="misread"}', values: 0+0.1x20}
      - {series: 'lprd_verdicts_total{instance="good", subject="exact", verdict="confirmed"}', values: 0+1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="LprdPrecisionLow", instance="poor"}', value: 1}
