# yaml-language-server: $schema=lprd.schema.json
#
# Only `cameras` is required. After a change: sudo -u lprd lprd check --probe && sudo systemctl reload lprd
# Paths are relative to this file. Lengths of time and sizes need their unit: 30s, 3m, 7d, 2GB.
# ${NAME} is filled in from the environment, or from the file secrets/NAME beside this one.

# Names this machine in every event. Default: the host name.
#unit: car-12

cameras:
  - name: front
    # A V4L2 device, an RTSP or HTTP URL, or a video file.
    source: /dev/video0
    #size: 1280x720
    #fps: 30
    #format: mjpeg
  #- name: rear
  #  source: rtsp://viewer:${CAMERA_PASSWORD}@camera.example/stream
  #  rotate: 180
  #  # Polygons of [x, y] fractions of the frame. `lprd check --snapshots FOLDER` draws them over a grid.
  #  regions:
  #    - [[0, 0.3], [1, 0.3], [1, 1], [0, 1]]
  #  masks:
  #    - [[0.7, 0.9], [1, 0.9], [1, 1], [0.7, 1]]
  #  min_plate_width: 50

# Naming the region, such as us-ca, eu or br, makes reads more accurate. Foreign plates are still read.
region: auto

#hotlists:
#  - name: stolen
#    path: stolen.csv

#outputs:
#  - type: webhook
#    url: https://dispatch.example/lprd
#    # Or `all`, for every vehicle.
#    send: hits
#    headers:
#      Authorization: Bearer ${DISPATCH_TOKEN}
#  - type: mqtt
#    url: mqtts://lprd:${BROKER_PASSWORD}@broker.example
#  - type: file
#    path: /var/log/lprd/hits.jsonl

state_dir: /var/lib/lprd

# Check the law where you are: some places allow plain reads to be kept for only 3 minutes.
#store:
#  keep_reads: 7d
#  keep_hits: 1y
#  quota: 5GB

# Or, for a fixed unit, `latitude` and `longitude`.
#position:
#  gpsd: 127.0.0.1:2947

#metrics:
#  listen: 127.0.0.1:9740

# On any other address the console needs a password.
#console:
#  listen: 127.0.0.1:8740
#  password: ${CONSOLE_PASSWORD}
