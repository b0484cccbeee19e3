"""The English words by which the rules tell a lasting fact from a passing remark."""

from apps.conversations.extraction.patterns import any_of

KIN = any_of(
    """wife, husband, partner, spouse, girlfriend, boyfriend, fianc[eé]e?,
    (?:step|grand)?(?:son|daughter|kid)s?, (?:grand)?child(?:ren)?, twins?, baby, toddlers?, newborn,
    teenagers?, boys?, girls?, eldest, oldest, youngest,
    (?:step|grand)?(?:mother|father|mum|mom|dad|parents), grand[mp]a, sisters?, brothers?, siblings?,
    aunt, uncle, cousins?, nieces?, nephews?, (?:room|flat|house)mates?, best friend, family"""
)
PETS = any_of(
    """pets?, dogs?, cats?, pupp(?:y|ies), pup, kittens?, rabbits?, bunny, hamsters?, parrots?, budgies?,
    horses?, pony, tortoises?, turtles?, geckos?, snakes?, ferrets?, guinea pigs?, chickens, hens, goats,
    goldfish, bees, labradors?, lab, retrievers?, beagles?, poodles?, terriers?, collies?, spaniels?,
    greyhounds?, husky, corgis?, pugs?, bulldogs?, dachshunds?, shepherds?, tabby, rats, cockatiels?,
    bearded dragon"""
)
COLLEAGUES = any_of("boss, manager, supervisor, co-?founder, assistant, doctor, dentist, landlord, teacher")
BELONGINGS = any_of(
    """car, truck, van, suv, motorbike, motorcycle, e-?bike, bike, bicycle, scooter, boat, kayak, camper,
    house, home, flat, apartment, condo, cabin, cottage, farm, garden, allotment, balcony, (?:back)?yard,
    greenhouse, studio, laptop, computer, pc, mac(?:book)?, phone, iphone, ipad, tablet, camera,
    telescope, piano, guitar, violin, cello, standing desk, monitors, oven, stove, hob, microwave,
    air fryer, dishwasher, printer, treadmill, solar panels, heat pump, tv, aquarium, business, company,
    startup, shop, bakery, caf[eé], restaurant, podcast, blog, channel, band, mortgage, degree, phd,
    doctorate, master'?s, bachelor'?s, mba, diploma, licen[cs]e, passport, citizenship, visa, black belt,
    background, experience, job, commute, membership, subscription, season ticket, team of,
    direct reports, fear of, phobia, sweet tooth, passion for, interest in, soft spot"""
)
CONDITIONS = any_of(
    r"""allerg\w+, intoleran\w+, diabet\w+, asthma\w*, c(?:o)?eliac, epilep\w+, adhd, autis\w+,
    dyslexi\w+, ocd, ptsd, arthritis, migraines, insomnia, anxiety, depression, bipolar, cancer,
    hypertension, blood pressure, cholesterol, eczema, psoriasis, ibs, crohn'?s, tinnitus, an(?:a)?emi\w+,
    \w*thyroid\w*, apn(?:o)?ea, hay fever, gout, pcos, chronic, disease, disorder, syndrome, disabilit\w+,
    (?:heart|medical|skin) condition, pregnant, diagnosed, medications?, insulin, antidepressants?,
    statins?, metformin, \d+ ?mg, chemo\w*, pacemaker, surgery, bad (?:knees?|back|hip|shoulder),
    (?:knee|back|shoulder) (?:injury|problems), hearing (?:loss|aids?), low vision"""
)
DIETS = any_of(
    r"""vegan, vegetarian, veggie, pesc[ae]tarian, flexitarian, teetotal\w*, sober, \w+[- ]free, keto,
    kosher, halal"""
)
TRAITS = any_of(
    r"""married, single, divorced, widowed, engaged, retired, unemployed, self-employed, freelance,
    (?:left|right)[- ]handed, colou?r[- ]?blind, deaf, blind, hard of hearing, (?:bi|tri|multi)lingual,
    introverted, extroverted, adopted, (?:short|near|far|long)-?sighted, fluent in, native,
    (?:terrified|afraid|scared) of, sensitive to, certified, qualified, licen[cs]ed, responsible for,
    in charge of, new to, (?:good|bad|terrible|hopeless) (?:at|with),
    on (?:maternity|paternity|parental) leave, on an? [\w -]{2,20} (?:diet|plan),
    on the \w+ (?:plan|team|tier),
    in (?:my|the) (?:\w+ )?(?:year|twenties|thirties|forties|fifties|sixties|seventies|\d0s),
    in an? (?:\w+ )?(?:band|choir|club|wheelchair), in (?:high|grad|law|med\w*|nursing) school,
    in (?:college|sales|marketing|finance), at (?:university|uni|college)"""
)
# After "I am a": moods, figures of speech and parts in the task at hand.
NO_IDENTITY = any_of(
    """bit, little, tad, lot, mess, wreck, idiot, fool, moron, genius, failure, disaster, zombie, goner,
    legend, joke, loser, dummy, few, couple, minute, day, week, step, human, bot, robot, ai,
    language model, god, king, queen, wizard, pirate, dragon, knight, vampire, potato, cat, dog$,
    (?:terrible|bad|horrible|awful) (?:person|friend)"""
)
TASTES = any_of(
    """likes?, loves?, prefers?, hates?, dislikes?, enjoys?, adores?, detests?, loathes?, despises?,
    favou?rs?, avoids?, can not (?:stand|bear), do(?:es)? not (?:care for|mind)"""
)
PASTIMES = any_of(
    """play, collect, run, swim, cycle, hike, climb, knit, sew, paint, draw, bake, cook, read, watch,
    listen, follow, support, practi[cs]e, sing, dance, surf, ski, fish, garden, grow, brew, volunteer,
    meditate, lift, train, go, do"""
)
# Verbs that say something lasting in the simple present, whatever their object.
LASTING_VERBS = any_of(
    r"""live, work, study, teach, own, rent, drive, ride, speak, use, manage, lead, run, coach, commute,
    eat, drink, smoke, wear, take, play, collect, swim, cycle, bike, hike, climb, knit, sew, crochet,
    paint, bake, cook, follow, support, practi[cs]e, sing, dance, surf, ski, grow, brew, volunteer,
    meditate, lift, train, write, code, program, design, build, develop, sell, earn, make, attend, belong,
    report, speciali[sz]e, major, suffer, struggle, travel, wake, sleep, walk, jog, shoot, keep, care for,
    look after, raise, homeschool, share, come from, go by, listen to, stream, host, maintain, freelance,
    weigh, root for, celebrate, observe, fast, shop, compete, research, handle, oversee, head, edit,
    translate, restore, repair, breed, foster, tutor, mentor, row, sail, fly, serve, identify,
    get (?:migraines|\w*sick|up at)"""
)
# These speak of the conversation, or of the moment.
PASSING_VERBS = any_of(
    """think, guess, suppose, believe, reckon, bet, doubt, hope, wish, wonder, mean, see, know,
    understand, agree, disagree, appreciate, apologi[sz]e, thank, need, want, feel, forget, remember,
    assume, expect, imagine, suspect, swear, promise, admit, accept, insist, object, repeat, refuse,
    stand corrected, beg, dare, suggest, recommend, propose, vote, choose, pick, approve, confirm, care,
    worry, fear, miss, click, press, open, type, enter, receive, look, sound, say, ask, hear, mind, seem,
    notice, reali[sz]e, give up, owe, try, keep \\w+ing, get$,
    get (?!up|around|to work|migraines|\\w*sick), take (?:it|that|your|back),
    make (?:a|an|the) (?:request|call|change),
    run (?:into|out|npm|pip|git|the (?:code|script|command|tests?|app|program))"""
)
UNDERTAKINGS = any_of(
    """learning, studying, training (?:for|to|as),
    working (?:on|as|at|for|towards?|remotely|from home|in), building, developing, renovating, restoring,
    launching, saving (?:up|for), preparing for, majoring, pursuing, raising, moving (?:to|house),
    relocating, emigrating, getting married, expecting (?:a|our|my|twins), retiring, graduating,
    recovering from, living, opening an?, founding, organi[sz]ing, teaching, coaching, volunteering,
    applying (?:to|for), joining, migrating,
    (?:starting|running|leading|managing) (?:an?|my|our|the|at|as), switching (?:to|careers),
    buying an? (?:house|flat|home),
    (?:writing|finishing|making) (?:an?|my|our) (?:[\\w'-]+ ){0,3}(?:novel|book|memoir|screenplay|album|game),
    (?:writing|doing|finishing) (?:an?|my) (?:[\\w'-]+ ){0,3}(?:thesis|dissertation|phd|master'?s|mba),
    (?:doing|finishing) (?:an?|my) (?:[\\w'-]+ ){0,3}(?:degree|course|residency|apprenticeship|internship),
    planning (?:an?|my|our) (?:[\\w-]+ ){0,3}(?:trip|wedding|move|holiday|vacation|honeymoon|launch),
    taking (?:[\\w-]+ ){0,3}(?:class(?:es)?|lessons|course),
    trying to (?:learn|lose|quit|eat|cut|save|get fit), cutting (?:out|down|back), turning \\d+,
    (?:going|travell?ing|flying) to (?-i:[A-Z])\\w+ (?:in|next|on|for)"""
)
LIFE_EVENTS = any_of(
    r"""(?:moved|relocated|\w+migrated)(?: back)? (?:to|from|house|here|abroad|in with|into an?|out of),
    (?:moved|relocated|emigrated)(?:$| on \d| in \d| yesterday| last| \w+ \w+ ago),
    (?:was|were) (?:born|raised|diagnosed|promoted|hired|laid off|made redundant|accepted), grew up,
    graduated, retired,
    (?:got|gotten|been) (?:married|engaged|divorced|promoted|hired|laid off|diagnosed|accepted), married,
    adopted, founded, co-?founded, studied, majored, trained as, qualified as, served in, became an?,
    turned \d+, enrolled, gave birth, used to,
    (?:started|began|landed|accepted|got|took) (?:an?|my|the) (?:[\w-]+ ){0,2}(?:job|role|position),
    (?:started|began|got) (?:an?|my|our) (?:[\w-]+ ){0,2}(?:business|company|degree|course|phd|career),
    (?:started|began) (?:working|learning|studying|teaching|playing|taking|training|running|at|as),
    took up, taken up, (?:switched|changed) (?:jobs|careers|my name|to|from), gave up (?!on\b)\w+,
    given up (?!on\b)\w+, cut out, signed up for,
    (?:quit|stopped) (?:smoking|drinking|eating|working|playing|using|taking|vaping|driving|coffee|caffeine),
    (?:quit|left|lost|resigned from) (?:my|the) (?:job|role|position), resigned,
    (?:joined|left|quit) (?!\w+day\b)(?-i:[A-Z])\w+, joined an?, (?:worked|lived) (?:at|for|as|in) ,
    had (?:\w+ )?surgery, had (?:a baby|twins|our \w+ (?:child|baby))"""
)
OWN_DETAILS = any_of(
    """name, surname, nickname, codename, handle, pronouns, age, birthday, date of birth, anniversary,
    wedding(?! anniversary), hometown, nationality, job, job title, title, role, profession, occupation,
    employer, major, degree, field, speciali?ty, background, thesis, dissertation, research, time ?zone,
    language, mother tongue, diet, hobby, hobbies, passion, goal, dream, budget, salary, income, rent,
    size, height, blood type, address, e-?mail, phone number, number, postcode, zip code, commute,
    shifts?, (?:working|work|office) hours, days? off, stack, editor, ide, os, daily driver, airport,
    handicap"""
)
ORGANISATIONS = any_of(
    "team, company, startup, business, firm, shop, office, school, project, app, product, backend"
)
# Objects that belong to the conversation, not to the person.
AT_HAND = any_of(
    """it, that, this, these, those, them, you, your, yours, him, both, either, neither, (?<!for )one$,
    when (?:that|this|it), so$, too$, here$, there$, what, how, where, why, which, everything, anything,
    something, nothing,
    the (?:\\w+ )?(?:ideas?|answer|one|option|suggestions?|version|draft|sound|look|way|plan),
    the (?:\\w+ )?(?:first|second|third|last|latter|former|result|tone|approach|name|title|following),
    option \\w, number \\d"""
)
PASSING_TIMES = any_of(
    """today, tonight, tomorrow, right now, just now,
    this (?:morning|afternoon|evening|week|weekend|time|once|second), for now, for once,
    for the (?:day|night|week|weekend), all (?:day|morning|afternoon), at this point, last night,
    in an? (?:minute|moment|second|bit|hour), in \\w+ (?:minutes|hours), for (?:hours|this one),
    for (?:an|\\w+) (?:hours?|minutes)$"""
)
HABITS = any_of(
    """always, usually, never, often, normally, generally, typically, mostly, rarely, seldom, regularly,
    only, tend to,
    every (?:\\w+ )?(?:day|morning|evening|night|week|weekend|month|year|summer|winter|\\w+day), daily,
    weekly, monthly, (?:once|twice|times|days) a (?:day|week|month|year), \\w+days, weekends, mornings,
    evenings, nights, no longer, any ?more, for a living, for fun, as a hobby, in my (?:spare|free) time,
    these days, nowadays"""
)
HEDGES = any_of(
    """maybe, perhaps, probably, possibly, might, hopefully, some ?day, one day, supposedly, apparently,
    I think, I guess, not sure, or something, thinking (?:about|of), considering, in theory,
    if(?! (?:possible|you|that|it matters|I can))"""
)
ADVERBS = any_of(
    """really, just, also, still, now, actually, currently, recently, finally, absolutely, totally,
    definitely, honestly, simply, truly, always, usually, often, normally, generally, typically, mostly,
    mainly, primarily, only, rarely, seldom, sometimes, regularly, much, quite, very, pretty, super, so,
    strongly, strictly, severely, highly, deathly, mildly, completely, fully, happily, officially,
    already, both, all, originally, basically, kind of, kinda, personally, exclusively, genuinely,
    seriously, fairly, newly, since, even, tend to, slightly, extremely"""
)
