# promtool test rules rules_days_test.yml
# Apart from the others, so that it can go in steps of an hour.
rule_files: [rules.yml]
evaluation_interval: 1h
group_eval_order: [lprd-presence, lprd-fixed, lprd-mobile, lprd-all, lprd-accuracy]

tests:
  - name: a car that stays away is missed after three days, and forgotten after fourteen
    interval: 1h
    input_series:
      - {series: 'up{job="lprd", instance="car", deployment="mobile"}', values: 1x1}
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 72h
        exp_samples: []
      - expr: *firing
        eval_time: 75h
        exp_samples:
          - {labels: '{alertname="LprdUnitSilent", instance="car"}', value: 1}
      - expr: *firing
        eval_time: 13d
        exp_samples:
          - {labels: '{alertname="LprdUnitSilent", instance="car"}', value: 1}
      - expr: *firing
        eval_time: 15d
        exp_samples: []
