from tests.support.cast import audit_trail, tables_holding


def erase(app, subject="ada", **fields):
    return app.ok("POST", "/erasures", {"subject": subject, **fields})


def delete(app, memory, subject="ada", **query):
    return app.ok("DELETE", f"/memories/{memory['id']}", subject=subject, **query)


def test_erasing_one_subject_leaves_the_other(app):
    for content in ("I like tea", "I like long walks", "I prefer short answers"):
        app.save(content)
    for content in ("I like tea", "I like jazz"):
        app.save(content, subject="bob")

    assert erase(app)["counts"]["memories"] == 3
    assert app.listed() == []
    assert app.listed("bob") == ["I like tea", "I like jazz"]


def test_deleting_a_memory_takes_its_history_along(app, superuser):
    memory = app.save("I like rooibos tea")
    app.ok("PATCH", f"/memories/{memory['id']}", {"content": "I like sencha tea"}, subject="ada")
    assert tables_holding(superuser, "rooibos")

    counts = delete(app, memory)["counts"]

    assert (counts["memories"], counts["earlier_versions"]) == (1, 1)
    assert tables_holding(superuser, "rooibos") == tables_holding(superuser, "sencha") == set()
    assert audit_trail(app.tenant).count("memory.deleted") == 1


def test_an_export_holds_one_subjects_rows(app):
    app.save("I like tea", key="drink")
    app.save("I like jazz", subject="bob")

    export = app.ok("GET", "/export", subject="ada")

    assert (export["format"], export["subject"]) == ("memory-console/1", "ada")
    assert [(memory["content"], memory["key"]) for memory in export["memories"]] == [("I like tea", "drink")]
    assert "subject.exported" in audit_trail(app.tenant)
