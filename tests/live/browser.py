#!/usr/bin/python3
"""Uses a rig's page in Chromium. PULVINAR_SCREENSHOTS names a folder for what it sees."""

import os
import unittest

import tomllib
from program import enter_own_network, wait_until
from rig import SHAPES, WatchTest, crossing_camera, section
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

enter_own_network()
NAME = '<img src=x onerror="document.title=1"> & "é"'


class Page(WatchTest):
    def setUp(self) -> None:
        super().setUp()
        options = webdriver.ChromeOptions()
        for flag in ("headless", "no-sandbox", "disable-background-networking", "disable-gpu"):
            options.add_argument(f"--{flag}")
        options.add_argument("--window-size=1280,900")
        self.browser = webdriver.Chrome(options=options, service=Service("/usr/bin/chromedriver"))
        self.addCleanup(self.browser.quit)

    def value(self, expression: str) -> object:
        helper = "const $ = (selector) => document.querySelector(selector);"
        return self.browser.execute_script(f"{helper} return {expression}")

    def expect(self, expression: str) -> None:
        self.assertTrue(wait_until(lambda: self.value(expression), 60), expression)

    def click(self, selector: str) -> None:
        self.browser.find_element("css selector", selector).click()

    def save(self, name: str) -> None:
        if folder := os.environ.get("PULVINAR_SCREENSHOTS"):
            self.browser.save_screenshot(f"{folder}/{name}.png")

    def test_names_stay_text_clips_play_and_a_drawn_zone_is_valid_config(self) -> None:
        config = 'store = "store"\nevent-gap = 0.2\nclip-before = 1\nclip-after = 0'
        config += section("h265", crossing_camera(hevc="bframes=0").url)
        config += section(NAME, crossing_camera().url, SHAPES)
        run = self.watch(config)
        for name in ("h265", NAME):
            run.expect_event(lambda event, name=name: event["name"] == name and event["clip"])  # type: ignore[misc]
        self.browser.get(run.address)
        card = "article:nth-of-type(2)"
        self.expect(f"$('{card} canvas')?.width && $('#event-list .loaded')")
        self.assertEqual(self.value(f"$('{card} h2').textContent"), NAME)
        self.assertRegex(str(self.value(f"$('{card} .overlay').textContent")), "right")
        self.save("page")

        for option in (2, 3):
            self.click(f"#filter option:nth-child({option})")
            self.expect("$('#event-list li:last-child [data-field=clip]')?.textContent")
            self.click("#event-list li:last-child button")
            self.expect("$('video').currentTime > 1 && $('video').videoWidth == 160")
            self.save("clip")
            self.click("#viewer .close")

        self.click(f"{card} .draw")
        canvas = self.browser.find_element("css selector", "#editor canvas")
        for x, y in ((-100, -50), (100, -50), (0, 80)):
            pointer = webdriver.ActionChains(self.browser)
            pointer.move_to_element_with_offset(canvas, x, y).click().perform()
        self.browser.find_element("id", "shape-name").send_keys('front "lawn"')
        self.save("editor")
        lines = str(self.value("$('#config').textContent"))
        corners = tomllib.loads(lines)["cameras"][NAME]["zones"]['front "lawn"']
        self.assertAlmostEqual(corners[2][0], 0.5, 2)
        run.reload(config + lines.splitlines()[1])
        self.expect("$('#saved').textContent.includes('lawn')")

        self.assertEqual(self.browser.title, "Pulvinar")
        errors = [line for line in self.browser.get_log("browser") if line["source"] != "network"]
        self.assertEqual(errors, [])


if __name__ == "__main__":
    unittest.main()
