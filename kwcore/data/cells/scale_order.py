"""The order of a scale's levels, from their words or from the numbers in them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

_MIN_LEVELS, _MAX_LEVELS = 3, 60

_NEUTRAL = "neutral|neither|undecided|unsure|not sure|no opinion|mixed|ok|okay|average|moderate|indifferent"
# Each scale from low to high. "|" parts the words of one rank.
_SCALES = (
    *(
        f"{low}, {_NEUTRAL}, {high}"
        for low, high in (
            ("disagree|oppose|disapprove", "agree|support|favor|favour|approve"),
            ("dissatisfied|unsatisfied|not satisfied|unhappy|sad", "satisfied|happy"),
            ("unlikely|not likely|unimportant|not important", "likely|important"),
            ("negative|detractor|dislike", "positive|promoter|like"),
            ("difficult|hard", "easy"),
            ("liberal|left", "conservative|right"),
        )
    ),
    "worse|decreased|down, same|about the same|unchanged|no change|steady, better|improved|increased|up",
    "not at all|not|not very, a little|slightly|not too, somewhat, moderately|fairly, , quite, very|a lot,"
    " extremely|completely",
    "lowest|minimal, low|lo|l|lower, lower middle|medium low|below average|below normal,"
    " medium|med|mid|middle|m|moderate|normal|average,"
    " upper middle|medium high|above average|above normal|elevated, high|hi|h|upper|higher,"
    " highest|urgent|extreme, critical",
    "terrible|awful|worst, bad|poor|po|low, fair|fa, below average,"
    " average|ok|okay|typical|ta|neutral|satisfactory|acceptable|medium,"
    " above average, good|gd, better|great, excellent|ex|premium, best|outstanding|ideal|exceptional",
    "never|non, rarely|seldom|hardly ever, occasionally, sometimes, often|frequently|regularly,"
    " usually|mostly, always",
    "never, yearly|annually, quarterly, monthly, fortnightly|biweekly, weekly, daily, hourly",
    "xxs, xs|tiny|micro, s|small|short, m|medium|mid|midsize|regular, l|large|big|long|tall,"
    " xl|huge|enterprise, xxl|2xl, xxxl|3xl",
    "minimal|trivial, mild|minor|slight|light, moderate|medium, major|serious|heavy, severe,"
    " critical|extreme, fatal",
    "freezing, cold, cool, mild, warm, hot",
    "underweight, normal|healthy, overweight, obese",
    "infant|baby, child, teen|teenager|youth, young|young adult, adult, middle aged|middle age,"
    " senior|old|elderly",
    "intern|trainee, entry|beginner|novice, junior, mid|intermediate, senior|advanced, lead|expert,"
    " manager|principal, director, vp, executive",
    "freshman, sophomore, junior, senior, graduate",
    "primary|elementary, middle school|less than high school|some high school,"
    " secondary|high school|below college|hs grad,"
    " some college, college|associate|associates, bachelor|bachelors|tertiary|university|undergraduate,"
    " master|masters|graduate|postgraduate, doctor|doctorate|phd",
    "free, basic, standard, plus, premium|pro, enterprise",
    "bronze, silver, gold, platinum, diamond",
    "i, ii, iii, iv, v, vi, vii, viii, ix, x",
    "early morning|dawn, morning, noon|midday, afternoon, evening, night, late night",
    "spring, summer, autumn|fall, winter",
    "niedrig|gering, mittel, hoch",
    "bajo|baja, medio|media, alto|alta",
    "faible|bas, moyen, élevé|haut",
    "低, 中, 高",
    "小, 中, 大",
)  # fmt: skip
# These also go by their first letters.
_CALENDARS = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miércoles jueves viernes sábado domingo",
    "月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日",
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
# How far a word moves the rank that follows it away from the middle of its scale.
_DEGREES = {
    **dict.fromkeys(["extremely", "completely", "totally"], 0.4),
    **dict.fromkeys(["very", "strongly", "strong", "highly", "much", "extra", "sehr", "muy", "très"], 0.3),
    **dict.fromkeys(["moderately", "mostly", "fairly", "quite", "rather"], -0.1),
    **dict.fromkeys(["somewhat", "tend to"], -0.2),
    **dict.fromkeys(["slightly", "a little"], -0.3),
}
_NOTHING = re.compile(r"none|never|nil|zero|no( .+)?")
_NO_ANSWER = re.compile(
    r"others?|unknown|n a|not (applicable|stated|given|known|sure|specified)|no (answer|response|opinion)"
    r"|do(n| no)t know|unsure|refused|declined|prefer not.*|rather not.*"
)

_NUMBER = re.compile(r"(-?)(\d+(?:,\d{3})*(?:\.\d+)?) ?(k\b|m\b|million|万)?")
_MULTIPLES = {"k": 1e3, "m": 1e6, "million": 1e6, "万": 1e4}
_UNITS = {"min": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}
_UNITS |= {"mb": 1, "gb": 1e3, "tb": 1e6}
_NUMBER_WORDS = (
    [
        "zero",
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "eleven",
        "twelve",
    ],
    ["zeroth", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"],
)
_DIGITS = {word: str(number) for words in _NUMBER_WORDS for number, word in enumerate(words)}
_BELOW = re.compile(r"[<≤]|\b(under|below|less|fewer|up to|younger|lt|bis|unter)\b|未満|以下")
_ABOVE = re.compile(r"[>≥+]|\b(over|above|more|plus|older|greater|higher|and up|gt|über)\b|以上")
_BAND_WORDS = re.compile(
    r"\b(to|than|or|and|from|between|at least|a(?= +[a-z])|st|nd|rd|th"
    r"|(min|hour|day|week|month|year)\w*|[mgt]b)\b"
)

_Rank = tuple[float, ...]


def scale_order(levels: Sequence[str]) -> list[str]:
    """The levels in the order of their scale, or as they are if they are none.

    "None" comes first, and answers such as "Don't know" last.

    >>> scale_order(["Agree", "Don't know", "Disagree", "Neutral", "Strongly agree"])
    ['Disagree', 'Neutral', 'Agree', 'Strongly agree', "Don't know"]
    >>> scale_order(["$100k+", "$25-50k", "$50-100k", "Under $25k"])
    ['Under $25k', '$25-50k', '$50-100k', '$100k+']
    """
    if not _MIN_LEVELS <= len(levels) <= _MAX_LEVELS:
        return list(levels)
    no_answers = [level for level in levels if _NO_ANSWER.fullmatch(_words(level))]
    nothings = [level for level in levels if level not in no_answers and _NOTHING.fullmatch(_words(level))]
    for ranks in _rankings(levels):
        first, last = ([level for level in own if level not in ranks] for own in (nothings, no_answers))
        if (
            len(first) + len(ranks) + len(last) == len(levels)
            and len(set(ranks.values())) + bool(first) >= _MIN_LEVELS
        ):
            return [*first, *sorted(ranks, key=ranks.__getitem__), *last]
    return list(levels)


def _rankings(levels: Sequence[str]) -> Iterator[dict[str, _Rank]]:
    """For each scale, the rank of those levels that it knows."""
    words = {level: _words(level) for level in levels}
    answers = [own.split() for own in words.values() if not _NO_ANSWER.fullmatch(own)]
    shared = set.intersection(*map(set, answers)) if answers else set()  # as in "low risk" and "high risk"
    bare = {
        level: " ".join(word for word in own.split() if word not in shared) for level, own in words.items()
    }
    for texts in (words, bare) if shared else (words,):
        for rank_in in _rankers():
            yield {level: (rank,) for level, text in texts.items() if (rank := rank_in(text)) is not None}
    bands = {level: band for level in levels if (band := _band(level))}
    if len({wording for _, wording in bands.values()} - {""}) <= 1:
        yield {level: rank for level, (rank, _) in bands.items()}


def _words(level: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", level).lower()
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]| degree$", "", spaced)))


@cache
def _rankers() -> list[Callable[[str], float | None]]:
    scales = [
        {word: rank for rank, same in enumerate(scale.split(", ")) for word in same.split("|")}
        for scale in _SCALES
    ]
    return [
        *(_with_degrees(scale).get for scale in scales),
        *(_with_short_names(each).get for each in _CALENDARS),
    ]


def _with_degrees(scale: Mapping[str, int]) -> dict[str, float]:
    middle = max(scale.values()) / 2
    ranks = {
        f"{degree} {word}": rank + (step if rank >= middle else -step)
        for word, rank in scale.items()
        for degree, step in _DEGREES.items()
    }
    if "neither" in scale:
        ranks |= {
            f"neither {one} {link} {other}": middle
            for one in scale
            for other in scale
            for link in ("nor", "or")
        }
    return {**ranks, **scale}


def _with_short_names(calendar: str) -> dict[str, float]:
    names = calendar.split()
    starts = {
        name[:size]: rank
        for rank, name in enumerate(names)
        for size in range(2 if name.isascii() else 1, len(name) + 1)
    }
    return {
        start: rank for start, rank in starts.items() if sum(name.startswith(start) for name in names) == 1
    }


def _band(level: str) -> tuple[_Rank, str] | None:
    """Where a band such as "25-50k" or "under 1 year" starts, and its words beside that."""
    text = re.sub(r"[a-z]+", lambda word: _DIGITS.get(word[0], word[0]), level.lower().replace("_", " "))
    if not (found := list(_NUMBER.finditer(text))):
        return None
    first, last = found[0], found[-1]
    start, end = (float(each[2].replace(",", "")) for each in (first, last))
    multiple = first[3] or (last[3] if start <= end else None)
    is_negative = first[1] and not text[: first.start()].rstrip()[-1:].isalpha()
    unit = re.search(rf"(?<![a-z])({'|'.join(_UNITS)})", text[first.end() :])
    start *= _MULTIPLES.get(multiple or "", 1) * (_UNITS[unit[1]] if unit else 1) * (-1 if is_negative else 1)
    side = 0 if len(found) > 1 else -1 if _BELOW.search(text) else 1 if _ABOVE.search(text) else 0
    rest = _BAND_WORDS.sub(" ", _ABOVE.sub(" ", _BELOW.sub(" ", _NUMBER.sub(" ", text))))
    return (start, side, len(found), end), " ".join(dict.fromkeys(re.findall(r"[^\W\d]+", rest)))
