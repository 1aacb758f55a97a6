"""English words for values, in lower case. Data only."""


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


def _counted(text: str, first: int = 0, step: int = 1) -> dict[str, int]:
    """Words numbered in order. Spellings of one word are joined by `/`."""
    return {word: first + step * index for index, group in enumerate(_words(text)) for word in group.split("/")}


ONES = _counted("one two three four five six seven eight nine", 1)
TEENS = _counted("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
TENS = _counted("twenty thirty forty/fourty fifty sixty seventy eighty ninety", 20, 10)
ORDINALS = _counted(
    """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""",
    1,
) | {"thirtieth": 30}
SCALES = {
    word: value
    for words, value in {
        "dozen dozens": 12,
        "hundred hundreds": 100,
        "thousand thousands grand k": 1000,
        "lakh": 10**5,
        "million millions mil mln mn": 10**6,
        "crore": 10**7,
        "billion bn bln": 10**9,
        "trillion": 10**12,
    }.items()
    for word in words.split()
}
MONEY_SCALES = {"m": 10**6, "b": 10**9}  # only beside a currency: 5m is also metres

CURRENCY_SIGNS = _words("$ ¥ € £ ₩ ₹ us$ hk$ nt$ a$ c$ s$")
CURRENCY_CODES = _words("usd rmb cny eur gbp jpy hkd cad aud nzd sgd twd krw inr chf")
CURRENCIES = _words("""
    dollar dollars buck bucks euro euros pound pounds quid sterling yuan renminbi kuai yen rupee rupees franc francs
    peso pesos ruble rubles lira lire krona kronor krone kroner baht ringgit dirham dirhams dinar dinars shekel shekels
    rupiah zloty riyal riyals
""")
CURRENCY_OWNERS = _words("""
    us u.s. american united_states canadian australian hong_kong singapore new_zealand british chinese japanese swiss
    indian mexican french german russian taiwan new_taiwan swedish danish norwegian turkish thai korean
""")
CENTS = _words("cent cents penny pennies pence ¢")
DURATIONS = _words("minute hour day night week fortnight month year")

# Words that are no unit of the number before them, and that may follow a date or an hour.
FUNCTION_WORDS = _words("""
    a an the and or but so then if as at in on of for from to till until through by with without is are was were be
    will would should could can it i we you he she they my our your this that these those please pls thanks thank
    instead not no now too also only just actually again though because since when around about after before between
    works work sounds seems suits ok okay fine sharp today tomorrow tonight next going leaving departing arriving
    there here maybe which near max maximum
""")
# "One" after or before these is a pronoun.
BEFORE_PRONOUN = _words("""
    the that this which any some no every each another other last next first second third new old same right wrong
    good better best cheap cheaper cheapest big bigger small smaller different earlier later nice expensive either
    previous similar find recommend suggest pick choose
""")
AFTER_PRONOUN = _words("""
    moment sec second thing more_thing question more_question more_time last another of that which with where who way
    stop time
""")
NUMBERED = _words("floor grade year chapter level row edition semester")
# "The 3rd floor" is no day of the month.
NOT_AFTER_DAY = [
    *NUMBERED,
    *_words("""
    one option choice time try attempt street st avenue ave road place class card item person century anniversary
    birthday party quarter week month gen generation line step question round half
    """),
]

MONTHS = _counted(
    """january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sep/sept october/oct
    november/nov december/dec""",
    1,
)
WEEKDAYS = _counted(
    "monday/mon tuesday/tue/tues wednesday/wed/weds thursday/thu/thur/thurs friday/fri saturday/sat sunday/sun"
)
ALSO_WORDS = _words("sat sun wed mon")  # weekdays only beside other evidence
RELATIVE_DAYS = (
    dict.fromkeys(_words("today tonight tonite this_morning this_afternoon this_evening"), 0)
    | dict.fromkeys(_words("tomorrow tomorow tommorow tommorrow tmr tmrw tmw"), 1)
    | dict.fromkeys(_words("yesterday last_night"), -1)
    | {"overmorrow": 2}
)
SHIFTS = (
    dict.fromkeys(_words("this current the"), 0)
    | dict.fromkeys(_words("next following coming upcoming"), 1)
    | dict.fromkeys(_words("last previous past"), -1)
)
# A month and day, or a month, a weekday (Monday is 0) and which one of the month.
HOLIDAYS: dict[str, tuple[int, ...]] = {
    word: day
    for words, day in {
        "new_year new_year's new_years new_year's_day new_years_day": (1, 1),
        "martin_luther_king_day mlk_day": (1, 0, 3),
        "valentine's_day valentines_day valentine's": (2, 14),
        "women's_day": (3, 8),
        "st_patrick's_day st._patrick's_day saint_patrick's_day": (3, 17),
        "april_fools april_fools_day april_fools'_day april_fool's_day": (4, 1),
        "earth_day": (4, 22),
        "may_day international_workers'_day": (5, 1),
        "mother's_day mothers_day": (5, 6, 2),
        "memorial_day": (5, 0, -1),
        "father's_day fathers_day": (6, 6, 3),
        "juneteenth": (6, 19),
        "independence_day": (7, 4),
        "labor_day": (9, 0, 1),
        "columbus_day": (10, 0, 2),
        "halloween": (10, 31),
        "veterans_day": (11, 11),
        "thanksgiving thanksgiving_day": (11, 3, 4),
        "christmas_eve xmas_eve": (12, 24),
        "christmas christmas_day xmas xmas_day": (12, 25),
        "boxing_day": (12, 26),
        "new_year's_eve new_years_eve": (12, 31),
    }.items()
    for word in _words(words)
}
EASTER_DAYS = {"easter": 0, "easter day": 0, "easter sunday": 0, "easter monday": 1, "good friday": -2}

PERIODS = {
    word: period
    for period, words in {
        "night": "night midnight overnight",
        "morning": "morning mornings dawn",
        "noon": "noon midday lunchtime lunch_time",
        "afternoon": "afternoon afternoons evening evenings",
        "evening": "tonight tonite dinnertime",
    }.items()
    for word in _words(words)
}
# Words that tell the time of day without being part of a time.
PERIOD_HINTS = {"breakfast": "morning", "lunch": "noon", "dinner": "evening", "supper": "evening"}
PERIOD_HINTS |= dict.fromkeys(_words("early_hours small_hours"), "small hours")
TIME_LEADS = _words("at before after until till til arrive_by there_by back_by done_by ready_by back_around")
NAMED_HOURS = dict.fromkeys(_words("noon midday mid-day mid_day noonish"), 12) | {"midnight": 0, "mid night": 0}

YES = _words("yes y true t 1 ok okay yeah yep yup sure correct on")
NO = _words("no n false f 0 nope nah none off")
# Words around a value that change nothing in it.
HEDGES = _words("about around approx approx. approximately roughly on at the")
# Words between two parts of one date: "in June, maybe on the 9th".
DATE_FILLERS = _words(
    "on in of the maybe probably perhaps say ideally preferably um uh please let's_say i_mean i_think"
)
