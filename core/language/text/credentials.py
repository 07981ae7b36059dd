"""Finding keys, tokens and passwords in text. It would rather blank a harmless word than keep a secret."""

import re

BLANKED = "[secret]"

_NAME = r"(?:pass(?:word|wd|phrase|code)|secret|token|(?:api|access|private)[ _-]?key|credentials?|密码|密钥)"
_SHAPES = {
    "private_key": r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,30}KEY-----|\Z)",
    "in_an_address": r"(?<=://)[^\s/:@]{0,200}:[^\s/@]{1,200}(?=@)",
    "by_its_prefix": r"\b(?:(?:[spr]k|gh[pousr]|github_pat|glpat|xox[a-z]|xapp|hf|npm|farley)[-_]"
    r"(?=[\w-]{0,200}[\dA-Z])[\w-]{12,}|A[KS]IA[A-Z\d]{16})",
    "authorization": r"(?<=\bBearer )[\w.~+/=-]{12,}",
}
_BY_SHAPE = re.compile("|".join(_SHAPES.values()), re.DOTALL)
_ASSIGNED = re.compile(rf"({_NAME}\w{{0,30}}[\"'`]?\s{{0,3}}[:=：]\s{{0,3}})[^\s,;]{{4,}}", re.IGNORECASE)
_TOLD = re.compile(
    rf"({_NAME}(?: \w{{1,30}}){{0,4}}? ?(?:(?<![a-z])(?:is|was|to)(?![a-z])|[是为]) ?)"
    r"([\"'`][^\"'`\n]{4,200}[\"'`]|[!-~]{4,})",
    re.IGNORECASE,
)
_PASSWORD = re.compile("pass|密码", re.IGNORECASE)
_RUN = re.compile(r"[A-Za-z\d+_]{20,}={0,2}")


def without_secrets(text: str) -> str:
    """Replaces whatever looks like a key, a token or a password with "[secret]"."""
    text = _ASSIGNED.sub(rf"\1{BLANKED}", _BY_SHAPE.sub(BLANKED, text))
    text = _TOLD.sub(lambda told: told[1] + BLANKED if _is_told_secret(told) else told[0], text)
    return _RUN.sub(lambda run: BLANKED if _looks_random(run[0]) else run[0], text)


def _is_told_secret(told: re.Match[str]) -> bool:
    """Whether the word after "password is", "token is" or the like should be blanked.

    A password can be any word. Tokens are much talked about ("the token is expired"), so a word of
    letters alone is kept.
    """
    return bool(_PASSWORD.match(told[1])) or not told[2].rstrip(".,;:!?").isalpha()


def _looks_random(run: str) -> bool:
    """Whether letters and digits alternate often, as in a key. Identifiers keep digits together."""
    return len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", run)) >= 4
