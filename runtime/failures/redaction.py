"""Takes secrets out of text before it is shown or stored."""

import os
import re

MASK = "[redacted]"


def redact(text: str) -> str:
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "COMPAT_API_KEY"):
        if secret := os.environ.get(name):
            text = text.replace(secret, MASK)
    return re.sub(r"\bsk-[\w-]{8,}", MASK, text)
