"""An RTSP server, and a camera that publishes to it."""

import base64
import hashlib
import json
import threading
import time
from contextlib import suppress

import av

from tests.servers.process import Server
from tests.support import free_port, require_program, wait_until


class MediaMtx(Server):
    def __init__(self, folder, viewer=None, method="basic", certificate=None):
        """With `viewer`, a (user, password) pair, reading needs those credentials."""
        super().__init__(folder)
        self.viewer = viewer
        self.method = method
        self.certificate, self.tls_port = certificate, free_port()
        self.publishers = []

    def command(self):
        users = [{"user": "any", "permissions": [{"action": "publish"}]}]
        if self.viewer:
            user, password = self.viewer
            if self.method == "basic":  # Only a hashed password may hold any character.
                password = "sha256:" + base64.b64encode(hashlib.sha256(password.encode()).digest()).decode()
            users.append({"user": user, "pass": password, "permissions": [{"action": "read"}]})
        else:
            users[0]["permissions"].append({"action": "read"})
        settings = {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            "rtspAuthMethods": [self.method],
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "authInternalUsers": users,
            "paths": {"all_others": {}},
        }
        if self.certificate:
            settings |= {"rtspEncryption": "optional", "rtspsAddress": f"127.0.0.1:{self.tls_port}"}
            settings |= dict.fromkeys(["rtspServerKey", "rtspServerCert"], str(self.certificate))
        config = self.folder / "mediamtx.yml"
        config.write_text(json.dumps(settings))
        return [require_program("mediamtx"), config]

    def url(self, name="camera"):
        return f"rtsp://127.0.0.1:{self.port}/{name}"

    def publish(self, video, name="camera", *, speed=1.0, skipped=0):
        publisher = Publisher(video, self.url(name), speed, skipped)
        self.publishers.append(publisher)
        publisher.start()
        wait_until(publisher.connected.is_set, "the stream to be published")
        return publisher

    def __exit__(self, *_):
        self.kill()
        for publisher in self.publishers:
            publisher.stop()


class Publisher(threading.Thread):
    """Loops a video's packets at their own pace, without encoding, and reconnects as a camera's uplink would."""

    def __init__(self, video, url, speed=1.0, skipped=0):
        """The first round leaves out `skipped` frames."""
        super().__init__(daemon=True)
        self.video = video
        self.url = url
        self.speed = speed
        self.skipped = skipped
        self.connected = threading.Event()
        # While this is set the connection stays open and no frame is sent.
        self.paused = threading.Event()
        self.sent = 0
        self._stopping = threading.Event()

    def run(self):
        while not self._stopping.wait(0.05):
            with suppress(av.FFmpegError, OSError):
                self._publish()
            self.connected.clear()

    def stop(self):
        self._stopping.set()
        self.join()

    def _publish(self):
        options = {"rtsp_transport": "tcp", "timeout": "2000000"}
        with av.open(str(self.video)) as source, av.open(self.url, "w", format="rtsp", options=options) as output:
            original = source.streams.video[0]
            stream = output.add_stream_from_template(original)
            time_base = original.time_base
            step = round(1 / original.guessed_rate / time_base)
            packets = [
                (bytes(packet), packet.pts, packet.dts)
                if packet.dts is not None
                else (bytes(packet), *[index * step] * 2)
                for index, packet in enumerate(source.demux(original))
                if packet.size
            ]
            length = len(packets) * step
            output.start_encoding()
            self.connected.set()
            first = self.skipped
            offset, started = -packets[first][2], time.monotonic()
            while True:
                for data, pts, dts in packets[first:]:
                    due = started + float((dts + offset) * time_base) / self.speed
                    if self._stopping.wait(due - time.monotonic()):
                        return
                    if not self.paused.is_set():
                        packet = av.Packet(data)
                        packet.stream, packet.time_base = stream, time_base
                        packet.pts, packet.dts = pts + offset, dts + offset
                        output.mux(packet)
                        self.sent += 1
                offset, first = offset + length, 0
