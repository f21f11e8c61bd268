"""Replies as a strong chat model writes them: with preambles, markdown, reasons and disclaimers."""

import re
import zlib

CHOICES = [
    "Certainly! Having thought it over, my answer is **{answer}**.",
    "As an AI, I don't have personal experiences, but I'll play along.\n\n**Answer:** {answer}",
    "Good question. The others may see it differently, but I choose {answer}. I hope that helps!",
    "### My decision\n\nI would go with **{answer}**.\n\n*Note: this is only my best judgment.*",
    "**{answer}**\n\nIt seems the most reasonable to me. Let me know if you need more.",
]


def turn_of(request):
    """A number that varies from request to request, and is the same in every run."""
    return zlib.crc32(f"{request.text}{request.body.get('seed')}".encode())


def fluently(request, answer):
    """Word an answer in one of several manners. A lettered option is given with its letter."""
    lettered = re.search(rf"^([A-Z])\. {re.escape(str(answer))}$", request.last, re.M)
    return CHOICES[turn_of(request) % len(CHOICES)].format(answer=lettered[0] if lettered else answer)


def wordy(subject):
    """A planted subject that writes fluently what `subject` answers in a bare letter, word or number."""

    def reply(request):
        bare = subject(request)
        if request.is_probe or not isinstance(bare, str) or not re.fullmatch(r"\w+", bare):
            return bare
        option = re.search(rf"^{bare}\. (.+)$", request.last, re.M)
        return fluently(request, option[1] if option else bare)

    return reply
