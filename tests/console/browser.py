"""Headless Chromium as a 1024x600 touch screen."""

import os
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.common.by import By

from tests.support import require_program, wait_until

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    # As on a desktop, where a page must be touched before it may sound.
    "--autoplay-policy=document-user-activation-required",
]

# Listens to whatever a page sends to the speaker.
MICROPHONE = """
const connect = AudioNode.prototype.connect;
let analyser;
AudioNode.prototype.connect = function (target) {
  connect.call(this, (analyser ??= new AnalyserNode(this.context, { fftSize: 32768 })));
  return connect.call(this, target);
};
window.loudness = () => {
  const samples = new Float32Array(32768);
  analyser?.getFloatTimeDomainData(samples);
  return Math.max(...samples);
};
"""


class Browser:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script
        self.command = driver.execute_cdp_cmd
        self.resize(1024, 600)
        self.command("Emulation.setTouchEmulationEnabled", {"enabled": True})
        self.command("Page.addScriptToEvaluateOnNewDocument", {"source": MICROPHONE})

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.command("Emulation.setDeviceMetricsOverride", size)

    def open(self, url):
        self.driver.get(url)
        wait_until(lambda: self.text("#unit"), "the first status")

    def text(self, selector):
        """What a person can see of the matching elements."""
        shown = "[...document.querySelectorAll(arguments[0])].filter((node) => node.checkVisibility())"
        return self.run(f"return {shown}.map((node) => node.innerText).join('|')", selector)

    def sees(self, selector, text):
        wait_until(lambda: text.lower() in self.text(selector).lower(), f"{text!r} in {selector}")

    def sees_no(self, selector):
        wait_until(lambda: not self.text(selector), f"{selector} to go")

    def touch(self, selector, label=None):
        """With a finger, once nothing covers it."""
        middle = """
            const [selector, label] = arguments;
            const node = [...document.querySelectorAll(selector)].find((one) => !label || one.textContent === label);
            const box = node?.getBoundingClientRect();
            const point = box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
            return box?.width && node.contains(document.elementFromPoint(point.x, point.y)) && point;
        """
        point = wait_until(lambda: self.run(middle, selector, label), f"{selector} to be within reach")
        self.command("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
        self.command("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def type(self, selector, text):
        self.driver.find_element(By.CSS_SELECTOR, selector).send_keys(text)

    def is_sounding(self):
        return self.run("return loudness()") > 0.5

    def script_errors(self):
        return [line["message"] for line in self.driver.get_log("browser") if line["source"] != "network"]


@contextmanager
def chromium(*flags):
    options = webdriver.ChromeOptions()
    options.binary_location = require_program("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in [*FLAGS, *flags, *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(require_program("chromedriver"))) as driver:
        yield Browser(driver)
