"""What verbs and nouns mean for a change: which say the same, and which exclude one another."""

from typing import NamedTuple

from Stemmer import Stemmer

from apps.gate.changes.grammar import words

_stem = Stemmer("english").stemWord


def stems(text: str) -> frozenset[str]:
    return frozenset(map(_stem, text.split()))


class Sense(NamedTuple):
    frame: str
    # "+" the verb begins a state, "-" ends it, "!" denies it
    effect: str = ""


def _senses(table: dict[str, str]) -> dict[tuple[str, str], Sense]:
    senses = {}
    for frame, phrases in table.items():
        for phrase in phrases.split(","):
            verb, _, preposition = phrase.strip().partition(" ")
            effect = verb[0] if verb[0] in "+-!" else ""
            senses[_stem(verb.lstrip("+-!")), preposition] = Sense(frame, effect)
    return senses


# A verb or adjective, with the preposition before its value.
FRAMES = _senses({
    "home": """live in, live at, live on, reside in, reside at, based in, located in, resident of, +settle in,
        +relocate to, +emigrate to, headquartered in""",
    "employer": """work at, work for, employed at, employed by, +hired by, +hired at, +start at, +rejoin,
        -resign from, -fired from, -fired by, -lay from, -lay by, -retire from, intern at""",
    "role": "work as, employed as, +promoted to, +hired as, +retrain as, +start as, -retire as, -resign as",
    "workplace": "work in, work from",
    "school": "study at, enrolled at, student at, +enrol at, -graduate from",
    "major": "major in",
    "partner": """married to, engaged to, date, +marry, -divorce, -divorced from, -parted with,
        -separated from""",
    "name": "called, named, known as, +renamed to, +renamed",
    "origin": "born in, born on",
    "boss": "report to",
    "bank": "bank with, bank at",
    "car": "drive",
    "commute": "commute by, commute on",
    "like": """like, love, enjoy, adore, fond of, interested in, appreciate, !hate, !dislike, !detest, !loathe,
        !despise""",
    "prefer": "prefer, favour, favor",
    "have": "have, own, keep, +buy, +adopt, +get",
    "use": "use, run on, rely on, hosted on, built with, built on, written in, code in, deployed on, !avoid",
    "subscription": "subscribe to, -unsubscribe from",
    "be": """be, +become, +turn, scheduled for, scheduled at, scheduled on, set to, set for, set at, held in,
        held on, held at, planned for, cost, +postponed to, +postponed until, +rescheduled to, +rescheduled for,
        +pushed to, +delayed to, +delayed until, +extended to, +raised to, +increased to, +reduced to, +cut to,
        +lowered to, +bumped to, +slipped to, +grow to, +rise to, +dropped to, +fall to, +shortened to,
        +updated to, +decreased to, +bring to""",
    # These say that something began or ended, and leave open what.
    "switch": """+switch to, +switch, +change to, +change, +upgrade to, +downgrade to, +migrate to, +convert to,
        +transfer to, +swap, +replace, +shift to, +transition to, +trade""",
    "move": "+move to, +move into",
    "join": "+join",
    "begin": "+start, +begin, +resume",
    "quit": "-quit, -stop, -cease, -ditch, -abandon",
    "leave": "-leave, -move from",
    "discard": "-sell, -cancel, -uninstall, -rehome",
    "lose": "-lose, -drop, -close, -delete, -finish, -end, -recover from, -outgrow, -return, -remove",
})  # fmt: skip
OPEN_BEGINNINGS = words("switch move join begin")
# The frames that each way of ending is known to end. Of any other it may only be suspected.
ENDINGS = {
    "quit": words("employer role school use have subscription") | stems("play drink eat take do study learn"),
    "leave": words("employer school join"),
    "discard": words("have car use subscription") | stems("ride"),
    "lose": frozenset(),
}
ONE_AT_A_TIME = words("home employer role workplace school major partner name origin boss bank car commute")
TASTES = words("like prefer")

# Verbs that take another verb and say how far it holds.
INTENDING = stems("plan want hope intend aim wish try consider think dream decide need look apply expect")
REPORTING = stems("say mention state note report confirm explain share")

VERBS = (
    {verb for verb, _ in FRAMES}
    | INTENDING
    | REPORTING
    | stems(
        """eat drink play speak read write watch listen go take run walk ride cycle swim smoke cook teach learn
        wake sleep wear pay earn make weigh rent manage lead attend visit travel meet train practise practice
        volunteer follow support believe feel find know shop fly give spend open arrive depart expire renew last
        happen contain include require allow accept charge ship deploy store send receive get come see tell
        discuss ask suggest propose handle coach stay collect sing paint exercise serve offer die pass win build
        choose value belong sit park vote refuse help maintain mentor owe target"""
    )
)

# "My employer is Acme" says the same as "I work at Acme".
NOUN_FRAMES = {
    _stem(noun): frame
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
EMPLOYMENT = stems("job role position career")
# Things of which a person or project has one.
ATTRIBUTES = frozenset(NOUN_FRAMES) | stems(
    """favourite main primary default address email phone number timezone birthday age deadline budget plan tier
    subscription editor ide browser laptop os theme mode font size doctor gp dentist therapist landlord owner lead
    ceo cto contact status priority venue office desk team department shift provider carrier pronouns surname
    salary rent goal wife husband partner girlfriend boyfriend spouse gym school diet currency database region
    version username handle hair method format tone stack host vendor supplier headquarters codename insurer
    airport seat shell keyboard accountant pharmacy"""
)
# A number after one of these names a thing; it does not measure it.
LABELS = stems(
    """note item fact memory ticket order issue task entry case record invoice number no id chapter episode
    step topic test message bug project part page row example sample document file report thing"""
)
OCCASIONS = stems(
    """morning afternoon evening night weekend weekday breakfast lunch dinner summer winter spring autumn work
    home holiday office school party"""
)
WEEKDAYS = stems("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = stems("january february march april may june july august september october november december")
CALENDAR = MONTHS | WEEKDAYS | stems(
    "day week weekend month year morning afternoon evening night summer winter spring autumn few couple early late"
)  # fmt: skip
EMPTY_WORDS = stems(
    """be been being of it them me him up out back off down away there here one thing stuff new current old get
    keep go o'clock ago and or"""
)
# "Likes drinking tea" is "likes tea".
LIGHT_VERBS = words("eating drinking playing watching using having doing listening going getting taking")

OCCUPATIONS = stems(
    """engineer developer programmer designer manager director analyst scientist researcher teacher professor
    lecturer tutor nurse doctor surgeon dentist pharmacist vet paramedic therapist psychologist lawyer solicitor
    paralegal accountant auditor consultant architect chef cook baker barista bartender waiter waitress cashier
    driver pilot mechanic electrician plumber carpenter farmer journalist editor librarian student intern officer
    firefighter assistant receptionist recruiter salesperson technician administrator founder ceo cto cfo vp head
    lead freelancer contractor translator midwife physiotherapist principal clerk agent supervisor worker
    retired unemployed selfemployed"""
)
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
    index: int


def _options(table: dict[str, str]) -> dict[str, Option]:
    return {
        _stem(word): Option(kind, index)
        for kind, options in table.items()
        for index, synonyms in enumerate(options.split())
        for word in synonyms.split("/")
    }


# Words of one kind that are alternatives; "/" joins those that mean the same.
_EXCLUSIVE = {
    "length": "short/concise/brief/terse/succinct/shorter long/detailed/thorough/verbose/lengthy/longer/indepth",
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
    "tenure": "renter/tenant homeowner",
    "hand": "lefthanded righthanded",
    "clock": "12hour 24hour",
    "phone": "iphone/ios android/pixel/galaxy/samsung",
    "progress": "blocked/paused/stalled active/ongoing complete/done",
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
    "payment": "cash card paypal",
}
OPTIONS = _options(_COMBINABLE | _EXCLUSIVE)
EXCLUSIVE_KINDS = frozenset(_EXCLUSIVE) | {"number"}
