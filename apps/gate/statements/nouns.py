"""What nouns and adjectives mean for a change: what a person has one of, and which exclude one another."""

from typing import NamedTuple

from apps.gate.statements.grammar import words
from apps.gate.statements.meanings import stem_of, stems

# "My employer is Acme" says the same as "I work at Acme".
NOUN_FRAMES = {
    stem_of(noun): frame
    for frame, nouns in {
        "employer": "employer",
        "role": "job occupation profession role title position",
        "home": "home city residence location",
        "name": "name nickname",
        "boss": "manager boss supervisor",
        "car": "car",
        "bank": "bank",
        "major": "major",
    }.items()
    for noun in nouns.split()
}
EMPLOYMENT = stems("job role position post career")
# Things of which a person or project has one.
ATTRIBUTES = frozenset(NOUN_FRAMES) | stems(
    """favourite best main primary default address email phone number timezone birthday age deadline budget
    plan tier subscription editor ide browser laptop os theme mode font size doctor gp dentist therapist
    landlord owner lead ceo cto contact status priority venue office desk team department shift provider
    carrier pronouns surname salary rent goal wife husband partner girlfriend boyfriend spouse gym school diet
    currency database region version username handle hair method format tone stack host vendor supplier
    headquarters codename insurer airport seat shell keyboard accountant pharmacy"""
)
# A number after one of these names a thing; it does not measure it.
LABELS = stems(
    """note item fact memory ticket order issue task entry case record invoice number no id chapter episode
    step topic test message bug project part page row example sample document file report thing"""
)
# A number after one of these is a value that can change.
SCALES = stems(
    "version size level grade age room floor gate python node java postgres windows due roughly least past"
)
OCCASIONS = stems(
    """morning afternoon evening night weekend weekday breakfast lunch dinner summer winter spring autumn work
    home holiday office school party"""
)
WEEKDAYS = stems("monday tuesday wednesday thursday friday saturday sunday")
TIMES = OCCASIONS | WEEKDAYS
MONTHS = stems("january february march april may june july august september october november december")
CALENDAR = MONTHS | WEEKDAYS | stems(
    """day week weekend month year morning afternoon evening night summer winter spring autumn few couple
    early late"""
)  # fmt: skip
EMPTY_WORDS = stems(
    """be been being of it them me him up out back off down away there here one thing stuff new current get
    keep go o'clock ago and or"""
)
# "Likes drinking tea" is "likes tea".
LIGHT_VERBS = words("eating drinking using having doing listening going getting")

OCCUPATIONS = stems(
    """engineer developer programmer designer manager director analyst scientist researcher teacher professor
    lecturer tutor nurse doctor surgeon dentist pharmacist vet paramedic therapist psychologist lawyer
    solicitor paralegal accountant auditor consultant architect chef cook baker barista bartender waiter
    waitress cashier driver pilot mechanic electrician plumber carpenter farmer journalist editor librarian
    student intern officer firefighter assistant receptionist recruiter salesperson technician administrator
    founder ceo cto cfo vp head lead freelancer contractor translator midwife physiotherapist principal clerk
    agent supervisor worker retired unemployed selfemployed"""
)
SIDELINES = stems("volunteer amateur student parttime freelance qualified certified licensed trained")
# A town lies inside one of these, so a town and a region may both be home.
REGIONS = stems(
    """us usa america states uk england scotland wales ireland britain canada mexico brazil argentina chile
    colombia peru france germany spain portugal italy netherlands belgium switzerland austria poland sweden
    norway denmark finland greece turkey russia ukraine india china japan korea vietnam thailand indonesia
    australia zealand nigeria kenya egypt morocco africa europe asia california texas florida colorado oregon
    ohio illinois massachusetts ontario bavaria catalonia yorkshire"""
)


class Option(NamedTuple):
    kind: str
    place: int


def _options(table: dict[str, str]) -> dict[str, Option]:
    return {
        stem_of(word): Option(kind, place)
        for kind, options in table.items()
        for place, synonyms in enumerate(options.split())
        for word in synonyms.split("/")
    }


# Words of one kind that are alternatives; "/" joins those that mean the same.
_EXCLUSIVE = {
    "length": """short/concise/brief/terse/succinct/shorter
        long/detailed/thorough/verbose/lengthy/longer/indepth""",
    "tone": "formal/professional casual/informal/relaxed",
    "brightness": "light dark",
    "units": "metric/celsius/kilometres/kilometers/km imperial/fahrenheit/miles",
    "indent": "tabs spaces",
    "seat": "window aisle",
    "diet": "vegetarian vegan pescatarian/pescetarian omnivore/carnivore keto paleo",
    "marriage": "single married divorced engaged widowed separated",
    "presence": "remotely/remote onsite hybrid",
    "hours": "fulltime parttime",
    "rhythm": "daily weekly fortnightly/biweekly monthly quarterly annually/yearly/annual",
    "level": "beginner/novice intermediate advanced/expert/fluent",
    "rank": "junior senior",
    "switch": "enabled disabled",
    "ease": "easy/simple hard/difficult/complex",
    "pace": "fast/quick slow",
    "access": "public private",
    "duty": "optional mandatory/required",
    "leave": "allowed/permitted forbidden/banned/prohibited",
    "rising": "owl bird/riser/lark",
    "tier": "free/basic/starter pro/premium/paid enterprise",
    "mood": "happy unhappy",
    "tenure": "renter/tenant homeowner",
    "doneness": "rare medium done",
    "hand": "lefthanded righthanded",
    "clock": "12hour 24hour",
    "phone": "iphone/ios android/pixel/galaxy/samsung",
    "progress": "blocked/paused/stalled active/ongoing complete",
    "zone": "utc/gmt cet est/eastern pst/pacific cst/central mst ist jst",
    "weekday": "monday tuesday wednesday thursday friday saturday sunday",
    "month": "january february march april may june july august september october november december",
}
# Alternatives that a person may well combine, unless they say that they prefer or switched.
_COMBINABLE = {
    "drink": "coffee/espresso/latte tea/matcha water juice soda",
    "milk": "oat soy almond dairy/whole",
    "channel": "email phone/call text/sms slack whatsapp signal telegram",
    "system": "windows mac/macos/macbook linux/ubuntu/fedora/debian/arch",
    "editor": "vim neovim emacs vscode/vs intellij pycharm sublime zed",
    "browser": "chrome firefox safari edge brave",
    "code": "python java javascript typescript rust golang ruby kotlin swift php scala",
    "database": "postgresql/postgres mysql mongodb sqlite oracle dynamodb",
    "cloud": "aws azure gcp heroku",
    "language": "english spanish french german italian portuguese japanese chinese dutch",
    "transport": "bus train/metro/subway/tram bike/bicycle/cycle car/drive walk/foot fly/plane",
    "daytime": "morning afternoon evening/night",
    "colour": "red blue green yellow black white grey/gray orange purple pink brown silver blonde",
    "heat": "hot/warm cold/iced/cool",
    "spice": "spicy mild",
    "layout": "bullet/list paragraph/prose table",
    "cabin": "economy business",
    "payment": "cash card paypal",
}
OPTIONS = _options(_COMBINABLE | _EXCLUSIVE)
EXCLUSIVE_KINDS = frozenset(_EXCLUSIVE) | {"number"}

PEOPLE = stems(
    """mother father parent sister brother sibling son daughter kid baby wife husband partner spouse
    girlfriend boyfriend friend colleague coworker neighbour neighbor cousin aunt uncle niece nephew
    grandmother grandfather grandma grandpa roommate flatmate boss manager client ex"""
)

ROLES_OF_OTHERS = PEOPLE | OCCUPATIONS | stems("gp landlord owner")
# Of these a person has several, so "my friend" may be another one each time.
ACQUAINTANCES = stems(
    "friend colleague coworker neighbour neighbor cousin client classmate teammate customer"
)
GROUPS = stems("team company project")

# Parts of life in which one change tends to undo an earlier fact. Frames count as words here.
_TOPICS = {
    "work": """employer role workplace work job career retire resign fire hire promote unemployed freelance
        selfemployed sabbatical redundant remotely onsite fulltime parttime business""",
    "study": "school major study student graduate degree university college phd thesis enrol",
    "home": """home live rent renter tenant flat apartment house homeowner mortgage landlord roommate flatmate
        alone""",
    "love": """partner single marry divorce engaged widowed separated part girlfriend boyfriend wife husband
        fiance fiancé fiancée relationship dating""",
    "diet": "vegan vegetarian pescatarian keto paleo diet meat fish chicken steak beef plantbased omnivore",
    "alcohol": "alcohol sober teetotal wine beer whisky drinker booze",
    "caffeine": "coffee caffeine decaf espresso latte",
    "dairy": "dairy milk cheese lactose",
    "tobacco": "smoke smoker nonsmoker cigarette vape nicotine",
    "travel": "commute bus train metro subway tram cycle bike drive car walk licence license",
    "family": "pregnant expecting birth baby kid childless son daughter newborn",
    "sleep": "wake sleep owl riser bird bedtime",
    "debt": "debt loan mortgage owe repay",
    "pets": "pet adopt puppy kitten",
    "care": "therapy therapist counselling counsellor",
}
TOPICS: dict[str, list[str]] = {}
for _topic, _words in _TOPICS.items():
    for _word in stems(_words) | words(_words):
        TOPICS.setdefault(_word, []).append(_topic)

# What cannot be true of someone who is the first thing, or has none of it.
_MEAT = stems("meat steak beef chicken bacon pork lamb")
RULED_OUT = {
    (stem_of("single"), False): stems("girlfriend boyfriend wife husband partner"),
    (stem_of("vegetarian"), False): _MEAT,
    (stem_of("vegan"), False): _MEAT | stems("fish cheese eggs dairy"),
    (stem_of("teetotal"), False): stems("wine beer whisky alcohol"),
    (stem_of("unemployed"), False): words("employer"),
    (stem_of("retired"), False): words("employer"),
    (stem_of("kid"), True): stems("son daughter baby"),
    (stem_of("pet"), True): stems("dog cat puppy kitten rabbit hamster parrot"),
    (stem_of("sibling"), True): stems("brother sister"),
    (stem_of("meat"), True): _MEAT,
    (stem_of("alcohol"), True): stems("wine beer whisky"),
}
