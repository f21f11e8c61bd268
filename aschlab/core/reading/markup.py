"""Reducing Markdown, LaTeX, JSON, XML and look-alike characters to plain text."""

import re
import unicodedata

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_LOOK_ALIKES = str.maketrans(
    dict(zip("’‘−–‑‐⁄。、٫٬【】", "''----/.,.,()", strict=True))
    | {"—": " - ", "。": ". "}
    | dict.fromkeys("“”„«»「」『』", '"')
    | dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0f✅✔✓👉")
)
_ANSWER_TAGS = r"(?:final_?)?answer|choice|vote|decision|rating"

# Applied in order. Every repeat is bounded or cannot fail, which keeps the time linear.
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"\r\n?", "\n"),
        (r"[^\S\n]+", " "),
        (r"\A(?:assistant|model|me): ", ""),
        (r"~~[^~\n]{1,200}~~", " "),
        (r"```(?:[a-z]{3,12}(?=\n.))?|<\|\w{1,30}\|>|</?s>|<end_of_turn>", "\n"),
        (rf"<(?:{_ANSWER_TAGS})>\s*", "\nAnswer: "),
        (r"</?(?:b|i|u|em|strong|code|span)>", ""),
        (r"<sup>", "^"),
        (r"</[a-z_]{1,30}>|<(?:[a-z_]{1,30})>(?=[^<]{0,2000}</)|<br ?/?>", "\n"),
        (r"\\(?:text|math|operatorname)[a-z]{0,4} ?\{([^{}]{0,200})\}", r" \1 "),
        (r"\{,\}", ","),
        (r"\^ ?\{?\\circ\}?", "°"),
        (r"\\[dt]?frac ?\{([^{}]{1,30})\}\{([^{}]{1,30})\}", r"\1/\2"),
        (r"\\(?:boxed|fbox) ?\{|<\|begin_of_box\|>", "\nFinal answer: "),
        (r"\\(?:times|cdot)|(?<=\d) ?\* ?(?=\d)", "×"),
        (r"(?<=\d)\*\*(?=-?\d)", "^"),
        (r"\\approx", "≈"),
        (r"\\(?:begin|end)\{[a-z*]{1,12}\}", "\n"),
        (r"\\[,;: ]", " "),
        (r"\\[()\[\]!]|\\(?=[$%])", ""),
        (r"\$(?! ?-?[\d.])|(?<=\d)\$", ""),
        (r"^ ?(?:#{1,6}|>|[-+•*]) (?=\S)", ""),
        (r"(?<=[a-z])_(?=[a-z])|(?<=[a-z])_(?=\d)|[|•]", " "),
        (r"[*_`\"{}\[\]]|(?<!\w)'|'(?!\w)", ""),
        (r" {2,}", " "),
        (r"^ | $", ""),
        (r"\n{2,}", "\n"),
    ]
]


def plain(text: str) -> str:
    """The text without decoration. A boxed or tagged answer becomes a line that starts with a cue."""
    if not text.isascii():
        # Unicode's own folding would turn 10⁸ into 108 and 2½ into 21/2.
        text = re.sub(r"[⁰¹²³⁴-⁹⁻⁺]+", lambda power: "^" + power[0].translate(_RAISED), text)
        text = re.sub(r"[¼-¾⅐-⅞]", r" \g<0>", text)
        # Folding is quadratic in a run of combining marks, so it goes piece by piece.
        text = re.sub(r"(?s).{1,500}", lambda piece: unicodedata.normalize("NFKC", piece[0]), text)
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), text.translate(_LOOK_ALIKES))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()
