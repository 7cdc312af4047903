# Runs on a unit that the central Prometheus cannot reach, and sends its metrics out. lprd-agent.service starts it.
global:
  scrape_interval: 30s
  external_labels:
    sender: ${LPRD_UNIT}

scrape_configs:
  - job_name: lprd
    static_configs:
      - targets: ["127.0.0.1:9740"]
        labels:
          # mobile: it may be switched off or out of coverage. fixed: it should always be there.
          deployment: mobile

remote_write:
  - url: https://prometheus.example/api/v1/write
    basic_auth:
      username: lprd
      password_file: agent.password
    write_relabel_configs:
      # Every unit scrapes the same address, so the unit's name takes its place.
      - source_labels: [sender]
        target_label: instance
      - action: labeldrop
        regex: sender
    queue_config:
      # One request a scrape, and patience with a link that comes and goes.
      max_shards: 1
      capacity: 10000
      max_samples_per_send: 2000
      batch_send_deadline: 30s
      min_backoff: 1s
      max_backoff: 30s
    metadata_config:
      send: false
