"""Headless Chromium, through ChromeDriver."""

import os
import shutil
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from system.waiting import wait_until

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    # So that the console is shown to need nothing but the agent.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
LAPTOP, PHONE = (1280, 800), (375, 740)


def program(name: str) -> str:
    path = shutil.which(name)
    assert path, f"{name} is not on the PATH; ./dev test installs it"
    return path


class Browser:
    """A `with` block starts it and leaves nothing running."""

    def __init__(self, profile: Path) -> None:
        # Debian's Selenium has few type annotations.
        self._options: Any = webdriver.ChromeOptions()
        self._options.binary_location = program("chromium")
        # Chromium does not start as root with its sandbox.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        for flag in [*FLAGS, *as_root, f"--user-data-dir={profile}"]:
            self._options.add_argument(flag)
        self._options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self._options.ignore_local_proxy_environment_variables()

    def __enter__(self) -> "Browser":
        service = Service(program("chromedriver"))
        self.driver: Any = webdriver.Chrome(service=service, options=self._options)
        self.become(LAPTOP)
        return self

    def __exit__(self, *_: object) -> None:
        self.driver.quit()

    def become(self, size: tuple[int, int], scheme: str = "light") -> None:
        screen = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)

    def open(self, address: str, *expected: str) -> None:
        self.driver.get(address)
        self.wait_for(*expected)

    def run(self, script: str, *arguments: object) -> Any:
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((it) => it.textContent)"
        return list(self.run(script, selector))

    def wait_for(self, *texts: str) -> None:
        """Until the page is drawn, and shows them all."""
        script = "return document.querySelector('[aria-busy]') ? '' : document.body.innerText"
        try:
            wait_until(lambda: all(map(self.run(script).__contains__, texts)), repr(texts))
        except TimeoutError:
            print(self.run("return document.body.innerText"), self.driver.get_log("browser"))
            raise

    def click(self, text: str) -> None:
        """The first link or button that has this in it."""

        def is_clicked() -> bool:
            try:
                path = f'(//a | //button)[contains(., "{text}")]'
                self.driver.find_element(By.XPATH, path).click()
            except (NoSuchElementException, StaleElementReferenceException):
                return False
            return True

        wait_until(is_clicked, f"a link or button with {text!r}")

    def fill(self, selector: str, text: str, enter: bool = True) -> None:
        field = self.driver.find_element(By.CSS_SELECTOR, selector)
        field.clear()
        field.send_keys(text + (Keys.ENTER if enter else ""))

    def faults(self) -> list[str]:
        """Since the last call: exceptions, and breaches of the Content-Security-Policy."""
        log = self.driver.get_log("browser")
        return [
            it["message"] for it in log if it["level"] == "SEVERE" and it["source"] != "network"
        ]
