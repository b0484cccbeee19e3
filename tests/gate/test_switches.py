from datetime import UTC, datetime, timedelta


def switch(app, **body):
    return app.ok("PATCH", "/settings", body, subject="ada")


def test_with_memory_off_nothing_is_used_or_learned_and_nothing_is_lost(app):
    app.save("Likes green tea", key="drink")
    token = app.with_token()
    assert app.recalled("tea") == token.listed() == ["Likes green tea"]

    assert switch(app, memory_enabled=False)["memory_enabled"] is False
    assert app.recalled("tea") == token.listed() == app.listed(key="drink") == []
    assert app.propose("Plays the cello")["reasons"] == ["memory_off"]

    switch(app, memory_enabled=True)
    assert app.recalled("tea") == app.listed() == ["Likes green tea"]


def test_one_topic_can_be_switched_off(app):
    app.save("Likes green tea")
    app.save("Grows tea plants", category="interest")
    assert len(app.recalled("tea")) == 2
    switch(app, paused_categories=["interest", "health"])

    assert app.recalled("tea") == ["Likes green tea"]
    assert app.propose("Plays the cello", category="interest")["reasons"] == ["topic_off"]
    assert app.propose("Has type 2 diabetes")["reasons"] == ["topic_off"]


def test_a_topic_never_to_keep_is_found_by_word_and_by_meaning(app):
    switch(app, blocked_topics=["my job", "dogs"])

    assert app.propose("Is looking for a new job")["reasons"] == ["blocked_topic"]
    assert app.propose("Has a puppy")["reasons"] == ["blocked_topic"]
    app.save("Likes green tea")


def test_a_shorter_lifetime_applies_to_old_and_new_memories(app, time_machine):
    app.save("Likes green tea")
    switch(app, max_lifetime_days=30)
    app.save("Plays the cello")
    assert len(app.listed()) == 2

    time_machine.move_to(datetime.now(UTC) + timedelta(days=31))
    assert app.listed() == []
    switch(app, max_lifetime_days=None)
    assert app.listed() == []


def test_an_unknown_subject_has_the_default_settings(app):
    assert app.ok("GET", "/settings", subject="nobody")["memory_enabled"] is True
