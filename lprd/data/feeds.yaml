# Fixed-width feeds. A list's `format` can replace any of these settings.
# `record` recognises a feed by its lines; the feeds are tried in this order.
ncic:
  record: '[A-Z].{18}[0-9 ]{8}[A-Z0-9?*].{9}[A-Z0-9 ]{2}'
  offsets:
    reason: "0:1"
    date: "19:27"
    plate: "27:37"
    state: "37:39"
    year: "45:49"
    make: "49:53"
    model: "53:56"
    colour: "58:65"
  codes: {V: stolen vehicle, P: stolen plate}
california:
  record: '[A-Z0-9?*]+ *[A-Z0]{2}(?<=^.{10})[0-9 ]{2}[0-9][0-9/-]{5,9}( |$)'
  offsets: {plate: "0:8", state: "8:10", county: "10:12", date: "12:"}
  footer: TOTAL RECORD
new-york:
  record: '[A-Z0-9?*]+ *[A-Z0]{2}(?<=^.{12})[A-Z0-9 ]{3}[A-Z0-9]'
  offsets: {plate: "0:10", state: "10:12", reason: "15:16", make: "16:20", colour: "20:"}
