def edit(app, memory, **body):
    return app.ok("PATCH", f"/memories/{memory['id']}", body, subject="ada")


def test_an_edit_keeps_the_id_and_recall_follows_at_once(app):
    memory = app.save("Likes green tea")
    assert app.recalled("tea") == ["Likes green tea"]

    answer = edit(app, memory, content="Likes oolong tea")

    assert (answer["outcome"], answer["memory"]["id"]) == ("saved", memory["id"])
    assert app.recalled("tea") == ["Likes oolong tea"]
    assert [version["content"] for version in app.memory(memory["id"])["history"]] == ["Likes green tea"]
    assert app.recalled("tea", as_of=memory["observed_at"]) == ["Likes green tea"]


def test_a_refused_edit_changes_nothing(app):
    memory = app.save("Likes green tea")

    assert edit(app, memory, content="My password is hunter42")["outcome"] == "rejected"
    assert app.listed() == ["Likes green tea"]


def test_a_held_edit_stops_the_old_text_at_once(app):
    memory = app.save("Drinks a lot of coffee")
    assert app.recalled("coffee")

    assert (
        edit(app, memory, content="Gave up coffee after being diagnosed with heart disease")["outcome"]
        == "queued"
    )
    assert app.recalled("coffee") == []


def test_text_that_was_only_held_does_not_become_history(app):
    held = app.propose("Has asthma", category="health")["memory"]

    assert edit(app, held, content="Has mild asthma")["outcome"] == "queued"
    assert app.memory(held["id"])["history"] == []


def test_repeating_an_edit_adds_no_version(app):
    memory = app.save("Likes green tea")
    outcomes = [edit(app, memory, content="Likes oolong tea")["outcome"] for _ in range(2)]

    assert outcomes == ["saved", "duplicate"]
    assert len(app.memory(memory["id"])["history"]) == 1


def test_editing_into_another_memorys_text_merges_the_two(app):
    kept, other = app.save("Likes green tea"), app.save("Plays the cello")

    assert edit(app, other, content="Likes green tea")["memory"]["id"] == kept["id"]
    assert app.listed() == ["Likes green tea"]


def test_a_paused_memory_stays_paused_and_out_of_the_past(app):
    memory = app.save("Likes green tea")
    app.ok("POST", f"/memories/{memory['id']}/pause", subject="ada")

    assert edit(app, memory, content="Likes oolong tea")["memory"]["status"] == "paused"
    assert app.recalled("tea", as_of=memory["observed_at"]) == []


def test_moving_a_keyed_memory_takes_the_key_in_its_new_scope(app):
    app.save("Prefers long answers", key="length")
    scoped = app.save("Prefers short answers", key="length", scope="support")
    edit(app, scoped, scope=None)

    assert app.listed(key="length") == ["Prefers short answers"]


def test_metadata_cannot_change_the_owner(app):
    memory = app.save("Likes green tea")
    app.save("Plays the cello", subject="bob")
    edit(app, memory, content="Likes oolong tea", metadata={"subject": "bob", "user_id": "bob"})

    assert (app.listed(), app.listed("bob")) == (["Likes oolong tea"], ["Plays the cello"])


def test_a_replaced_memory_cannot_be_edited(app):
    old = app.save("Acme", key="employer")
    app.save("Birch", key="employer")

    assert app.call("PATCH", f"/memories/{old['id']}", {"content": "Cedar"}, subject="ada").status_code == 409
