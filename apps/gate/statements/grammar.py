"""English function words, and the idioms that are rewritten into them."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def rewrites(table: dict[str, str]) -> dict[tuple[str, ...], list[str]]:
    """From {"plain wording": "one idiom, another"} to a look-up by each idiom's words."""
    return {
        tuple(idiom.split()): plain.split() for plain, idioms in table.items() for idiom in idioms.split(",")
    }


# Words that colour a whole clause, wherever in it they stand.
MARKERS = words("mostly now instead also maybe briefly formerly lately earlier once later then")

IDIOMS = rewrites({
    "": """really, truly, absolutely, totally, definitely, completely, entirely, strongly, quite, just,
        simply, still, currently, honestly, officially, finally, already, at all, for good, altogether,
        please, permanently, happily, personally, ever, even, both, successfully, sadly, unfortunately,
        heads up, in fact, at the moment, at present, right away, oh, well, okay, ok, btw, by the way, fyi,
        deeply, tend to, tends to, a bit, kind of, for years, after all, exclusively""",
    "mostly": """always, usually, generally, normally, typically, mainly, regularly, often, much, a lot, only,
        strictly, fully, so much, primarily, very, necessarily, particularly, especially""",
    "now": """anymore, any more, any longer, nowadays, these days, from now on, going forward, right now,
        actually, turns out, it turns out, again, as of now, henceforth, update, correction, since then,
        from here on, in future, changed my mind, changed their mind, changed her mind, changed his mind""",
    "not now": "no longer, no more",
    "not": "never, neither",
    "not mostly": "hardly, barely, rarely, seldom",
    "not wants": "asked for no",
    "also": """as well, additionally, in addition, sometimes, occasionally, not only, not just, on the side,
        not always, at times, now and then, every now and then, once in a while, plus, moonlighting""",
    "also a": "another, a second, an additional, an extra",
    "maybe": """perhaps, possibly, probably, might, could, apparently, supposedly, reportedly, hopefully, if,
        whether, someday, one day, almost, nearly, not sure, unsure, allegedly, hypothetically, let 's say,
        ideally, pretend, imagine, suppose, seems to, likely, potentially, tentatively, eventually""",
    "briefly": """temporarily, for now, for the time being, for a while, for a week, for a fortnight,
        for a month, for a few days, for the week, for the weekend, for the summer, for the winter,
        for the day, for lent, on holiday, on vacation, for a year, when i was, as a child, as a kid,
        growing up, tonight, this time, for once""",
    "lately": """recently, today, this morning, this afternoon, this evening, this week, this weekend,
        this month""",
    "earlier": """yesterday, last night, last week, last weekend, last month, last year, last summer,
        last winter, last spring, last autumn, last fall, last quarter""",
    "once": "previously, originally, initially, back then, long ago, in the past",
    "later": "tomorrow, soon, next week, next month, next year, next summer, next spring, next quarter",
    "formerly": "used to",
    "is accustomed to": "is used to, am used to, are used to, 'm used to, got used to, getting used to",
    "over": "instead of, rather than, in place of, as opposed to",
    "also over": "more than, better than",
    "for": "in favour of, in favor of, when it comes to",
    "and": "as well as, &, nor",
    "but joking": "kidding, joking",
    "because": "due to, because of",
    "i": "the user, this user, the customer, we",
    ". i": ". user",
    "i 's": "the user 's, the customer 's",
    "is": "am, are, 'm, 're",
    "was": "were",
    "has": "have, 've, has got, have got, 've got",
    "will": "'ll, shall, is going to be, gonna",
    "would": "'d",
    "can not": "cannot, is unable to, am unable to",
    "prefers": """would rather have, would rather do, would rather, 'd rather, would prefer, 'd prefer,
        has a preference for, have a preference for""",
    "hates": """can not stand, cannot stand, can not bear, can not handle, can not tolerate, is sick of,
        am sick of, 'm sick of, is tired of, am tired of, 'm tired of, has an aversion to,
        have an aversion to""",
    "is now unemployed": """is between jobs, am between jobs, 'm between jobs, was made redundant,
        been made redundant""",
    "promoted to": "been made",
    "now hates": """is fed up with, am fed up with, 'm fed up with, fell out of love with, has gone off,
        have gone off, 've gone off, went off, lost interest in, got tired of""",
    "now likes": """grown to like, grown to love, come round to, come around to, came round to,
        came around to, warmed to, warmed up to, come to like, come to love, came to love""",
    "fond of": "a fan of, a big fan of, a huge fan of, keen on, passionate about, crazy about",
    "quit": """gave up, given up, gave up on, given up on, cut out, dropped out of, stepped down as,
        stepped down from, came off, let go of, sworn off, fallen out of the habit of,
        fell out of the habit of, swore off, kicked, packed in, walked away from, went off of""",
    "sold": "got rid of, threw out, threw away, thrown out, gotten rid of, gave away, given away, traded in",
    "started": "took up, taken up",
    "resumed": "is back to, am back to, 'm back to, got back into, restarted",
    "smokes": "is a smoker, am a smoker, 'm a smoker",
    "not smokes": "is a nonsmoker, am a nonsmoker, 'm a nonsmoker",
    "is now": """is down to, am down to, 'm down to, is up to, am up to, 'm up to, is back, am back, 'm back,
        are back, 're back""",
    "is now not": "is off, am off, 'm off, is done with, am done with, 'm done with",
    "overcame": "got over, gotten over",
    "now is": "qualified as, has qualified as, have qualified as",
    "repaid": "paid off",
    "cancelled": "called off, canceled, backed out of, pulled out of, opted out of, turned off, switched off",
    "now takes": "took over, taken over",
    "now not plans to": "decided not to, decided against",
    "is held": "takes place, take place, will take place",
    "now has": "picked up",
    "has now a baby": "gave birth, given birth, had a baby, had her baby, had the baby, had my baby",
    "wakes": "gets up, get up, wake up, wakes up",
    "sleeps": "goes to bed, go to bed",
    "is called": "goes by, go by, prefers to be called, prefer to be called, wants to be called, call me",
    "parted": "broke up, broken up, split up",
    "favourite": "favorite, fave, preferred, goto",
    "colour": "color",
    "my": "my own",
    "her": "her own",
    "his": "his own",
    "their": "their own",
    "its": "its own",
    "changed to": """went up to, gone up to, went down to, gone down to, brought forward to, put back to,
        pushed back to, moved up to, moved back to, gone back to, went back to, reverted to, returned to""",
    "not prefers to": "prefers not to, prefer not to, would rather not, 'd rather not",
    "mother": "mom, mum",
    "father": "dad",
    "kids": "children",
    "kid": "child",
    "answers": "replies, responses",
    "remotely": "from home",
    "onsite": "from the office, in the office, on site, in person",
    "timezone": "time zone",
    "daily": "every day, each day",
    "weekly": "every week",
    "monthly": "every month",
    "exercises": "work out, works out, working out",
    "1 a": "once a",
    "1": "one", "2": "two, twice", "3": "three", "4": "four", "5": "five", "6": "six", "7": "seven",
    "8": "eight", "9": "nine", "10": "ten", "11": "eleven", "12": "twelve, noon, midday, a dozen",
    "13": "thirteen", "14": "fourteen", "15": "fifteen", "16": "sixteen", "17": "seventeen", "18": "eighteen",
    "19": "nineteen", "20": "twenty", "30": "thirty", "40": "forty", "50": "fifty", "60": "sixty",
    "70": "seventy", "80": "eighty", "90": "ninety", "100": "hundred", "1000": "thousand", "24": "midnight",
    "1 hour": "an hour", "0:30": "half past, half an", "2nd": "second", "3rd": "third", "4th": "fourth",
    "5th": "fifth", "6th": "sixth",
})  # fmt: skip

DETERMINERS = words("a an the my our his her their its your some any this that these those 's all")
PRONOUNS = words("i he she they it you")
AUXILIARIES = words("is was has had do does did will would can may should must be been being")
PREPOSITIONS = words(
    """at in on to for with from by as about into over during when while before after since until every
    without near under via through than around except unless named called per because not"""
)
# What follows one of these limits a claim to some occasions.
LIMITING = words("for during when while before after every except unless until")
CONTRASTS = words("but although though however")
CLAUSE_LINKS = CONTRASTS | words("whereas so which who where because")
OBJECTS = words("it them him me us")
POINTERS = words("this that these those here new current")
PARTICLES = words("up out off down away back")
STOPS = words(". ! ? ;")
# In a subject ("my old job") and in a value ("a new job").
FORMER = words("old former previous ex last first original childhood")
RECENT = words("new latest updated")

IRREGULAR_PAST = dict(
    pair.split(":")
    for pair in words(
        """was:be been:be had:have did:do went:go gone:go got:get gotten:get left:leave sold:sell bought:buy
        ate:eat eaten:eat drank:drink drove:drive driven:drive took:take taken:take gave:give given:give
        ran:run became:become began:begin begun:begin lost:lose made:make met:meet saw:see seen:see said:say
        told:tell thought:think grew:grow grown:grow wrote:write written:write spoke:speak taught:teach
        won:win flew:fly paid:pay found:find felt:feel kept:keep built:build rode:ride wore:wear slept:sleep
        woke:wake swam:swim came:come chose:choose chosen:choose broke:break spent:spend sent:send
        brought:bring quit:quit laid:lay held:hold led:lead rose:rise risen:rise fell:fall fallen:fall
        heard:hear knew:know born:born overcame:overcome repaid:repay cut:cut shut:shut stolen:steal
        rewrote:rewrite rewritten:rewrite rebuilt:rebuild outgrew:outgrow outgrown:outgrow withdrew:withdraw
        withdrawn:withdraw threw:throw thrown:throw"""
    )
)


BASE_FORMS = IRREGULAR_PAST | {"has": "have", "does": "do", "goes": "go", "dyed": "dye", "is": "be"}


def is_past(word: str) -> bool:
    return word in IRREGULAR_PAST or (word[-2:] == "ed" and word[-3:] != "eed" and len(word) > 3)
