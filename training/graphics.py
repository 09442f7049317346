"""Made-up captions, logos, black bars and slides, to lay over pictures."""

import random
from collections.abc import Callable
from pathlib import Path

import numpy as np
from gaze_data import Array
from PIL import Image, ImageDraw, ImageFont
from views import VIEW_SIZE

Colour = tuple[int, ...]
WIDTH, HEIGHT = (2 * side for side in VIEW_SIZE)  # Drawn large, so that edges come out smooth.
WHITE, BLACK, CLEAR = (255, 255, 255), (0, 0, 0), (0, 0, 0, 0)


class Canvas:
    def __init__(self, fonts: list[Path], seed: int) -> None:
        self.random = random.Random(seed)
        self.font_file = self.random.choice(fonts)
        self.image = Image.new("RGBA", (WIDTH, HEIGHT), CLEAR)
        self.draw = ImageDraw.Draw(self.image)

    def font(self, least: float, most: float) -> ImageFont.FreeTypeFont:
        """Its height lies between these shares of the picture's."""
        share = least * (most / least) ** self.random.random()
        return ImageFont.truetype(self.font_file, round(HEIGHT * share))

    def colour(self) -> Colour:
        return tuple(self.random.randrange(256) for _ in range(3))

    def ink_on(self, paper: Colour) -> Colour:
        """Black or white, or a colour that can be read on `paper`."""
        plain = BLACK if sum(paper) > 380 else WHITE
        if self.random.random() < 0.6:
            return plain
        return tuple((level + end) // 2 for level, end in zip(self.colour(), plain, strict=True))

    def words(self, letters: float) -> str:
        choose, text = self.random.choice, ""
        while len(text) < letters:
            text += choose(["", *"bcdfghklmnprstvwy", "th", "st"]) + choose("aaeeeiiou")
            text += choose(["", "", "", "n", "r", " ", " ", "s ", "t "])
        text = text[: max(2, int(letters))].strip()
        return choose([text.capitalize(), text.title(), text.upper()])

    def caption(self) -> None:
        uniform, font = self.random.uniform, self.font(0.035, 0.17)
        width = uniform(0.25, 0.9) * WIDTH
        lines = [self.words(1.6 * width / font.size) for _ in range(self.random.choice([1, 1, 2]))]
        y = self.random.choice([uniform(0.75, 0.92), uniform(0.08, 0.9)])
        x = self.random.choice([WIDTH / 2, uniform(width / 2, WIDTH - width / 2)])
        place, text = (x, y * HEIGHT), "\n".join(lines)
        paper = self.random.choice([BLACK, BLACK, WHITE, self.colour()])
        outline = self.random.choice([0, 1, 1]) * max(1, round(font.size / 16))
        if self.random.random() < 0.4:
            box = np.array(self.draw.textbbox(place, text, font, "mm"))
            margin = np.array([-1, -1, 1, 1]) * font.size * uniform(0.1, 0.5)
            self.draw.rectangle(list(box + margin), (*paper, self.random.choice([160, 255])))
        ink = self.ink_on(paper)
        self.draw.text(place, text, ink, font, "mm", stroke_width=outline, stroke_fill=paper)

    def emblem(self, x: float, y: float, radius: float, opacity: int = 255) -> None:
        paper, sides = self.colour(), self.random.choice([3, 4, 4, 6, 40, 40])
        self.draw.regular_polygon((x, y, radius), sides, fill=(*paper, opacity))
        font = ImageFont.truetype(self.font_file, round(0.6 * radius))
        self.draw.text((x, y), self.words(3), (*self.ink_on(paper), opacity), font, "mm")

    def logo(self) -> None:
        x, y = (
            side * self.random.choice([near := self.random.uniform(0.06, 0.14), 1 - near])
            for side in (WIDTH, HEIGHT)
        )
        opacity = self.random.choice([140, 255])
        if self.random.random() < 0.6:
            self.emblem(x, y, HEIGHT * self.random.uniform(0.04, 0.09), opacity)
            return
        clock = ":".join(f"{self.random.randrange(60):02}" for _ in range(3))
        text = self.random.choice([clock, self.words(6)])
        self.draw.text((x, y), text, (*WHITE, opacity), self.font(0.03, 0.06), "mm")

    def bars(self) -> None:
        share = self.random.uniform(0.03, 0.25)
        x, y = self.random.choice([(share * WIDTH, 0), (0, 0.7 * share * HEIGHT)])
        self.draw.rectangle((0, 0, WIDTH, HEIGHT), BLACK)
        self.draw.rectangle((x, y, WIDTH - x, HEIGHT - y), CLEAR)

    def slide(self) -> None:
        uniform = self.random.uniform
        paper = self.random.choice([WHITE, WHITE, BLACK, self.colour()])
        self.draw.rectangle((0, 0, WIDTH, HEIGHT), paper)
        left, y = uniform(0.04, 0.3) * WIDTH, uniform(0.04, 0.45) * HEIGHT
        right = uniform(0.6, 0.95) * WIDTH
        font = self.font(0.05, 0.12)
        if uniform(0, 1) < 0.85:
            title = self.words(1.5 * (right - left) / font.size)
            self.draw.text((left, y), title, self.ink_on(paper), font)
        y, font, ink = y + 1.8 * font.size, self.font(0.025, 0.055), self.ink_on(paper)
        for _ in range(self.random.choice([0, 0, 2, 4, 7, 14])):
            letters = uniform(0.7, 1.7) * (right - left) / font.size
            self.draw.text((left, y), "• " + self.words(letters), ink, font)
            y += 1.5 * font.size
        for _ in range(self.random.choice([0, 0, 1, 3])):
            self.emblem(uniform(0.1, 0.9) * WIDTH, uniform(0.3, 0.85) * HEIGHT, uniform(25, 90))
        if uniform(0, 1) < 0.4:  # The picture underneath shows through.
            x, y = uniform(0.05, 0.6) * WIDTH, uniform(0.2, 0.5) * HEIGHT
            self.draw.rectangle((x, y, x + 0.36 * WIDTH, y + 0.45 * HEIGHT), CLEAR)


Shares = dict[Callable[[Canvas], None], float]  # How often each kind of graphic is drawn.


def draw_graphics(fonts: Path, shares: Shares, count: int) -> Array:
    """Count x 4 x height x width: red, green and blue times the opacity, and then that."""
    files = sorted(fonts.rglob("*.[ot]tf"))
    if not files:
        raise SystemExit(f"{fonts} has no .ttf or .otf font")

    def draw(seed: int) -> Array:
        canvas = Canvas(files, seed)
        canvas.random.choices(list(shares), list(shares.values()))[0](canvas)
        return np.array(canvas.image.convert("RGBa").reduce(2)).transpose(2, 0, 1)

    return np.array([draw(random.getrandbits(32)) for _ in range(count)])
