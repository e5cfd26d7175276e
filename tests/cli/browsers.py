"""Headless browsers that keep off the network, and save what they download into a folder."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import WebDriverWait


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync disable-dev-shm-usage"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options)


def firefox(downloads):
    if not shutil.which("geckodriver"):
        pytest.skip("Firefox needs geckodriver on the path")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    offline = {"network.dns.disabled": True, "network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False}
    for name, value in {**offline, "browser.download.folderList": 2, "browser.download.dir": str(downloads)}.items():
        options.set_preference(name, value)
    return webdriver.Firefox(service=webdriver.firefox.service.Service(shutil.which("geckodriver"), log_path=os.devnull), options=options)


def until(browser, holds):
    return WebDriverWait(browser, 90, poll_frequency=0.05).until(lambda _: holds())


def draw_all(browser):
    """Opens every panel, and waits for every chart."""
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    until(browser, lambda: not browser.find_elements("css selector", ".chart:not([data-state]), [data-state=drawing]"))


def shown(within, selector):
    return [element for element in within.find_elements("css selector", selector) if element.is_displayed()]


def narrow(browser, page, width):
    """Shows the page in a frame, since a window cannot be as narrow as a phone."""
    frame = page.with_name("frame.html")
    frame.write_text(f'<iframe src="{page.name}" width={width} height=700></iframe>')
    browser.get(frame.as_uri())
    browser.switch_to.frame(0)
