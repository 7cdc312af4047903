# Alerts for lprd. A target's `deployment` label says whether it is mobile; one without it counts as fixed.
# A car that is switched off leaves its last samples standing for 5 minutes, so rules on its state wait longer.
groups:
  - name: lprd-presence
    rules:
      # Carries itself forward while a unit is away, and forgets a retired one after 14 days.
      - record: instance:lprd_last_heard:timestamp_seconds
        expr: |
          (timestamp(up{job="lprd"}) or last_over_time(instance:lprd_last_heard:timestamp_seconds[1d]))
            > time() - 14 * 86400

  - name: lprd-fixed
    rules:
      - alert: LprdDown
        expr: up{job="lprd", deployment!="mobile"} == 0
        for: 2m
        labels: {severity: critical, deployment: fixed}
        annotations: {summary: "{{ $labels.instance }}: lprd does not answer"}
      - alert: LprdUnitSilent
        expr: time() - instance:lprd_last_heard:timestamp_seconds{deployment!="mobile"} > 15 * 60
        labels: {severity: critical, deployment: fixed}
        annotations: {summary: "{{ $labels.instance }}: nothing heard for {{ $value | humanizeDuration }}"}
      - alert: LprdCameraDown
        expr: lprd_camera_up{deployment!="mobile"} == 0 unless lprd_camera_frozen == 1
        for: 2m
        labels: {severity: critical, deployment: fixed}
        annotations: {summary: "{{ $labels.instance }}: camera {{ $labels.camera }} is down"}
      - alert: LprdCameraFrozen
        expr: lprd_camera_frozen{deployment!="mobile"} == 1
        for: 2m
        labels: {severity: critical, deployment: fixed}
        annotations: {summary: "{{ $labels.instance }}: camera {{ $labels.camera }} is frozen"}
      - alert: LprdOutboxGrowing
        expr: min_over_time(lprd_outbox_messages{deployment!="mobile"}[10m]) > 0 and delta(lprd_outbox_messages[30m]) > 0
        for: 10m
        labels: {severity: warning, deployment: fixed}
        annotations: {summary: "{{ $labels.instance }}: messages for {{ $labels.output }} are piling up"}
      - alert: LprdOutputDown
        expr: lprd_output_up{deployment!="mobile"} == 0
        for: 10m
        labels: {severity: warning, deployment: fixed}
        annotations: {summary: "{{ $labels.instance }}: output {{ $labels.output }} takes no messages"}

  - name: lprd-mobile
    rules:
      - alert: LprdDown
        expr: up{job="lprd", deployment="mobile"} == 0
        for: 10m
        labels: {severity: critical, deployment: mobile}
        annotations: {summary: "{{ $labels.instance }}: the car is on, but lprd does not answer"}
      - alert: LprdUnitSilent
        expr: time() - instance:lprd_last_heard:timestamp_seconds{deployment="mobile"} > 3 * 86400
        labels: {severity: warning, deployment: mobile}
        annotations: {summary: "{{ $labels.instance }}: nothing heard for {{ $value | humanizeDuration }}"}
      - alert: LprdCameraDown
        expr: lprd_camera_up{deployment="mobile"} == 0 unless lprd_camera_frozen == 1
        for: 10m
        labels: {severity: critical, deployment: mobile}
        annotations: {summary: "{{ $labels.instance }}: camera {{ $labels.camera }} is down"}
      - alert: LprdCameraFrozen
        expr: lprd_camera_frozen{deployment="mobile"} == 1
        for: 10m
        labels: {severity: critical, deployment: mobile}
        annotations: {summary: "{{ $labels.instance }}: camera {{ $labels.camera }} is frozen"}
      - alert: LprdOutboxGrowing
        expr: min_over_time(lprd_outbox_messages{deployment="mobile"}[10m]) > 0 and delta(lprd_outbox_messages[30m]) > 0
        for: 1h
        labels: {severity: warning, deployment: mobile}
        annotations: {summary: "{{ $labels.instance }}: messages for {{ $labels.output }} are piling up"}
      - alert: LprdOutputDown
        expr: lprd_output_up{deployment="mobile"} == 0
        for: 1h
        labels: {severity: warning, deployment: mobile}
        annotations: {summary: "{{ $labels.instance }}: output {{ $labels.output }} takes no messages"}
      - alert: LprdNobodyListening
        expr: lprd_consoles_audible{deployment="mobile"} == 0
        for: 10m
        labels: {severity: critical, deployment: mobile}
        annotations: {summary: "{{ $labels.instance }}: no console can sound an alert"}

  - name: lprd-all
    rules:
      - alert: LprdFpsLow
        expr: rate(lprd_frames_processed_total[5m]) < 5 and lprd_camera_up == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }}: camera {{ $labels.camera }} is read at under 5 frames a second"}
      - alert: LprdFramesDropped
        expr: rate(lprd_frames_dropped_total[5m]) / rate(lprd_frames_captured_total[5m]) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: camera {{ $labels.camera }} loses {{ $value | humanizePercentage }} of its frames"
      # The wait lets a car that has just started fetch its lists.
      - alert: LprdHotlistStale
        expr: lprd_hotlist_stale == 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }}: list {{ $labels.list }} is past its maximum age"}
      - alert: LprdHotlistNotLoading
        expr: lprd_hotlist_last_load_successful == 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }}: list {{ $labels.list }} cannot be refreshed"}
      - alert: LprdDiskNearlyFull
        expr: lprd_disk_free_bytes / lprd_disk_size_bytes < 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }}: {{ $value | humanizePercentage }} of the disk is free"}
      - alert: LprdStoreFailing
        expr: increase(lprd_store_errors_total[15m]) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }}: events cannot be written to disk"}
      - alert: LprdConfigRefused
        expr: lprd_config_last_reload_successful == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }}: the new config was refused"}

  # These look back over a week, so they run less often.
  - name: lprd-accuracy
    interval: 4m
    rules:
      # The gauge is 0 until the first run after a start, which is no fall.
      - record: instance_set:lprd_selftest_true_positive:ratio
        expr: lprd_selftest_true_positive_ratio and lprd_selftest_runs_total > 0
      - record: instance_camera:lprd_sure_passes:ratio_rate1h
        expr: |
          sum without (result) (increase(lprd_passes_total{result="read"}[1h]))
            / (sum without (result) (increase(lprd_passes_total[1h])) >= 50)
      - alert: LprdTprFell
        expr: |
          instance_set:lprd_selftest_true_positive:ratio
            < max_over_time(instance_set:lprd_selftest_true_positive:ratio[7d]) - 0.05
        for: 8m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }}: the self-test's TPR fell to {{ $value | humanizePercentage }}"}
      - alert: LprdSureReadsFell
        expr: |
          instance_camera:lprd_sure_passes:ratio_rate1h
            < 0.7 * avg_over_time(instance_camera:lprd_sure_passes:ratio_rate1h[7d])
        for: 32m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }}: camera {{ $labels.camera }} gives fewer sure reads: check its lens"}
      - alert: LprdPrecisionLow
        expr: |
          sum without (verdict) (increase(lprd_verdicts_total{subject="exact", verdict="misread"}[7d]))
            / (sum without (verdict) (increase(lprd_verdicts_total{subject="exact", verdict!="dismissed"}[7d])) >= 10)
            > 0.2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: officers found {{ $value | humanizePercentage }} of exact alerts misread"
