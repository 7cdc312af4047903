"""An MQTT broker."""

import getpass

from tests.servers.process import Server
from tests.support import require_program


class Mosquitto(Server):
    def __init__(self, folder, settings=("allow_anonymous true",)):
        super().__init__(folder)
        self.settings = settings

    def command(self):
        # Started by root, it would change to a user that cannot read the test's folder.
        lines = [f"user {getpass.getuser()}", f"listener {self.port} 127.0.0.1", *self.settings, ""]
        config = self.folder / "mosquitto.conf"
        config.write_text("\n".join(lines))
        return [require_program("mosquitto"), "-c", config]
