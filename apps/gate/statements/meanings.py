"""What verbs mean for a change: which say the same, and which begin or end something."""

from typing import NamedTuple

from Stemmer import Stemmer

from apps.gate.statements.grammar import BASE_FORMS, words

stem_of = Stemmer("english").stemWord


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem_of, text.split()))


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
            verb = verb.lstrip("+-!")
            senses[stem_of(BASE_FORMS.get(verb, verb)), preposition] = Sense(frame, effect)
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
    "major": "major in, +major",
    "partner": """married to, engaged to, date, +marry, -divorce, -divorced from, -parted with,
        -separated from""",
    "name": "called, named, known as, +renamed to, +renamed",
    "origin": "born in, born on",
    "boss": "report to",
    "bank": "bank with, bank at",
    "car": "drive",
    "commute": "commute by, commute on",
    "like": """like, love, enjoy, adore, fond of, interested in, appreciate, be into, !hate, !dislike,
        !detest, !loathe, !despise, !dread, !resent""",
    "prefer": "prefer, favour, favor, want",
    "have": "have, own, keep, +buy, +adopt, +get",
    "use": "use, run on, rely on, hosted on, built with, built on, written in, code in, deployed on, !avoid",
    "support": "support, back, agree with, approve of, !oppose, !disagree with, !disapprove of",
    "allow": "allow, permit, accept, !forbid, !prohibit, !refuse, !reject",
    "trust": "trust, !distrust",
    "subscription": "subscribe to, -unsubscribe from",
    "be": """be, +become, +turn, scheduled for, scheduled at, scheduled on, set to, set for, set at, held in,
        held on, held at, planned for, cost, +postponed to, +postponed until, +rescheduled to,
        +rescheduled for, +pushed to, +delayed to, +delayed until, +extended to, +raised to, +increased to,
        +reduced to, +cut to, +lowered to, +bumped to, +slipped to, +grow to, +rise to, +dropped to, +fall to,
        +shortened to, +updated to, +decreased to, +bring to, limited to, capped at, run until, last until""",
    # These say that something began or ended, and leave open what.
    "switch": """+switch to, +switch, +change to, +change, +upgrade to, +downgrade to, +migrate to,
        +convert to, +transfer to, +swap, +replace, +shift to, +transition to, +trade""",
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
# What "switched to" is known to end.
SWITCHABLE = words("use drink be prefer car bank commute subscription major")
TASTES = words("like prefer")
# What people do with any number of things. Other verbs are suspected of taking one at a time.
MANY_AT_A_TIME = words("like have use be allow support trust") | stems(
    """speak play eat drink learn study read watch listen visit know follow cook write teach collect volunteer
    meet take make travel need help mentor sell buy wear practise practice include contain accept offer
    work"""
)

# Verbs that take another verb and say how far it holds.
INTENDING = stems("plan want hope intend aim wish try consider think dream decide need look apply expect")
REPORTING = stems("say mention state note report confirm explain share")

VERBS = (
    {verb for verb, _ in FRAMES}
    | INTENDING
    | REPORTING
    | stems(
        """eat drink play speak read write watch listen go take run walk ride cycle swim smoke cook teach
        learn wake sleep wear pay earn make weigh rent manage lead attend visit travel meet train practise
        practice volunteer follow support believe feel find know shop fly give spend open arrive depart expire
        renew last happen contain include require allow accept charge ship deploy store send receive get come
        see tell discuss ask suggest propose handle coach stay collect sing paint exercise serve offer die
        pass win build choose value belong sit park vote refuse help maintain mentor owe target reply respond
        save renovate prepare"""
    )
)
# In the past tense these report a turn in someone's affairs, without saying which fact it ends.
TURNING = stems(
    """die pass retire graduate heal recover cure clear end expire finish complete part divorce separate cut
    shave dye move relocate resign fire promote cancel close dissolve disband abandon scrap shelve rename
    rebrand postpone delay reschedule push bump raise reduce lower increase decrease double halve extend
    shorten revise update retrain transition deprecate discontinue decommission repay settle lapse overcome
    reverse revert marry remarry steal total wean evict disconnect deactivate qualify step shut break hand
    rewrite rebuild reintroduce redesign reassign restructure withdraw appoint elect demote donate lift waive
    ban merge acquire refinance relapse swap replace switch change upgrade downgrade migrate convert
    transfer"""
)
EVENTS = (TURNING | {verb for (verb, _), sense in FRAMES.items() if sense.effect in ("+", "-")}) - {"marri"}
# After "is" these describe a person; they report no event.
STATUSES = stems("married divorced engaged separated retired")
# "Is living in" is as firm as "lives in"; "is eating" may be only for the moment.
LASTING = stems("live work use learn study take date")
OPENINGS = stems("start begin open depart leave")
OBTAINING = stems("have start get take accept land begin find")
# "Finds meetings useless" is "dislikes meetings".
JUDGING = stems("find think consider")
PRAISE = stems("great good wonderful fun enjoyable relaxing delicious useful helpful brilliant exciting")
BLAME = stems(
    """awful terrible bad unbearable boring annoying miserable useless disgusting stressful distracting
    tedious"""
)
VERBS |= TURNING
