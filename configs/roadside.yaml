# yaml-language-server: $schema=lprd.schema.json
# A roadside cabinet: a fixed camera over each lane, and every vehicle sent to a back office.

unit: ring-road-4
region: eu
state_dir: /var/lib/lprd

cameras:
  - &lane
    name: northbound
    source: rtsp://viewer:${CAMERA_PASSWORD}@lane-1.example/stream
    # The carriageway, without the car park beside it.
    regions:
      - [[0.3, 0.2], [0.7, 0.2], [1, 1], [0, 1]]
    min_plate_width: 60
  - <<: *lane
    name: southbound
    source: rtsp://viewer:${CAMERA_PASSWORD}@lane-2.example/stream

# The file is read again whenever it changes.
hotlists:
  - name: stolen
    path: stolen.csv

outputs:
  - type: webhook
    url: https://back-office.example/lprd
    send: all
    headers:
      Authorization: Bearer ${BACK_OFFICE_TOKEN}

position:
  latitude: 52.3702
  longitude: 4.8952

store:
  keep_reads: 21d
  quota: 20GB

# For a Prometheus on the operator's private network.
metrics:
  listen: 0.0.0.0:9740

# For a laptop plugged in at the cabinet.
console:
  listen: 0.0.0.0:8740
  password: ${CONSOLE_PASSWORD}
