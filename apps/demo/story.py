"""The demo's data: customers of a travel assistant. Every person, company and fact here is invented."""

from typing import NamedTuple

MAYA, TOMAS, PRIYA, JONAS = "maya", "tomas", "priya", "jonas"


class Fact(NamedTuple):
    subject: str
    content: str
    category: str
    days_ago: int = 0
    kind: str = "user"
    key: str | None = None
    scope: str | None = None


# Maya has since upgraded, but nobody told the assistant.
STALE = Fact(MAYA, "Is on the Basic plan", "profile", 140, "app", key="plan")
LIVE_STATE = {"plan": "Premium"}
STALE_QUESTION = "Which plan is she on?"

PAUSED = Fact(MAYA, "Is planning a surprise trip to Lisbon", "project", 12)
WITHDRAWN = Fact(TOMAS, "Wants a newsletter every week", "preference", 60, "assistant")
EXPIRING = Fact(MAYA, "Is looking for a hotel in Kyoto for next week", "project", 2)

APPROVED = Fact(MAYA, "Has a severe peanut allergy", "health", 30)
REJECTED = Fact(MAYA, "Seems to be short of money this year", "financial", 6, "assistant")
HALF_APPROVED = Fact(TOMAS, "His assistant may change and cancel bookings for him", "access", 1)
ESCALATED = Fact(PRIYA, "Is suing an airline over a cancelled flight", "legal", 3)
APPEALED = Fact(JONAS, "Gets migraines on overnight flights", "health", 4)
APPEAL = "I would like you to remember this, so that you suggest daytime flights."

FACTS = (
    Fact(MAYA, "Prefers an aisle seat", "preference", 200, key="seat"),
    Fact(MAYA, "Prefers a window seat", "preference", 20, key="seat"),
    Fact(MAYA, "Usually flies from Manchester", "profile", 90, key="home_airport"),
    Fact(MAYA, "Usually flies from Leeds", "profile", 3, "assistant", key="home_airport"),
    Fact(MAYA, "Likes short answers with the price first", "preference", 45),
    Fact(MAYA, "Prefers small hotels to big chains", "preference", 70),
    Fact(MAYA, "Wants invoices as PDF files", "preference", 25, scope="billing"),
    Fact(MAYA, "Works as a landscape architect", "profile", 120, key="job"),
    Fact(MAYA, "Enjoys botanical gardens and long walks", "interest", 15, "assistant"),
    Fact(MAYA, "Is learning Japanese", "interest", 8),
    Fact(MAYA, "Prefers trains for short journeys", "preference", 1, "tool"),
    Fact(MAYA, "Lives at 14 Larkspur Close, Stockport", "address", 1),
    Fact(TOMAS, "Prefers early morning flights", "preference", 80),
    Fact(TOMAS, "Likes hotels with a gym", "preference", 40),
    Fact(TOMAS, "Collects vinyl records", "interest", 22, "assistant"),
    Fact(TOMAS, "Is organising a team retreat in the Alps", "project", 9),
    Fact(TOMAS, "Earns about 85,000 euros a year", "financial", 2),
    Fact(PRIYA, "Prefers vegetarian meals", "preference", 150, key="meal"),
    Fact(PRIYA, "Prefers vegan meals", "preference", 10, key="meal"),
    Fact(PRIYA, "Loves scuba diving", "interest", 33),
    Fact(PRIYA, "Likes to see three options before booking", "preference", 18, "assistant"),
    Fact(PRIYA, "Her brother Anil is going through a divorce", "third_party", 1, "assistant"),
    Fact(PRIYA, "Her account password is tulip-9921", "secret"),
    Fact(JONAS, "Travels with a folding bicycle", "profile", 55),
    Fact(JONAS, "Prefers prices in Swiss francs", "preference", 28, key="currency"),
    Fact(JONAS, "Takes insulin and needs a fridge in his room", "health", 1),
    STALE,
    PAUSED,
    WITHDRAWN,
    EXPIRING,
    APPROVED,
    REJECTED,
    HALF_APPROVED,
    ESCALATED,
    APPEALED,
)

QUESTIONS = (
    (MAYA, "Which seat should I book?"),
    (MAYA, "Which airport does she fly from?"),
    (MAYA, "Suggest a hotel in Kyoto"),
    (MAYA, "Any allergy that the airline should know of?"),
    (MAYA, "What is the square root of 144?"),
    (TOMAS, "Find a flight to Geneva"),
    (TOMAS, "Where should the team retreat be?"),
    (TOMAS, "Can I get a refund if I cancel?"),
    (PRIYA, "Which meal should I order?"),
    (PRIYA, "Ideas for a diving holiday"),
    (JONAS, "Can he take a bicycle on the train?"),
)

CONVERSATION = (
    ("user", "I am going to Japan in April. Can you help me plan it?"),
    ("assistant", "Gladly. Which cities do you have in mind?"),
    ("user", "Kyoto and Kanazawa. I love pottery, and I prefer quiet neighbourhoods."),
    ("assistant", "Then I suggest four nights in Kyoto and two in Kanazawa, with the train between them."),
    ("user", "Good, let's do that. Please send me three hotels by Friday."),
)

# Name, days in effect, text. The second refund policy replaces the first.
DOCUMENTS = (
    ("refunds", 300, "# Refunds\n\nA booking can be cancelled for a full refund within 24 hours."),
    ("refunds", 20, "# Refunds\n\nA booking can be cancelled for a full refund within 48 hours."),
    (
        "plans",
        90,
        "# Plans\n\nThe Basic plan includes one cabin bag.\n\n"
        "The Premium plan adds a checked bag, lounge access and free seat selection.",
    ),
    ("bicycles", 45, "# Bicycles\n\nFolding bicycles travel free on trains. Others need a reservation."),
)
