import ast
import re

from django.conf import settings

from apps.audit import ledger
from apps.audit.outbox import queuing
from apps.audit.sentences import SENTENCES, sentence_for
from apps.retention.scrub import REMOVING_TEXT

RECORDING = {"record", "event", "record_each", "note", "cast_vote", "record_for_account"}
DOTTED = re.compile(r"[a-z_]+\.[a-z_]+")
PAST = re.compile(r"ed(_in|_out|_at)?$")
# Names that the code puts together.
COMPOSED = {"recall.served", "lookup.served", "context.served", "case.lapsed", "case.withdrawn"}


def dotted_names(node):
    constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return {value for value in constants if isinstance(value, str) and DOTTED.fullmatch(value)}


def actions_in(source):
    """What is passed to a recording function, assigned to `action`, or starts like an audit action."""
    tree = ast.parse(source)
    families = {action.split(".")[0] for action in SENTENCES} - {"turns"}
    found = {name for name in dotted_names(tree) if name.split(".")[0] in families and PAST.search(name)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in RECORDING:
            found |= dotted_names(node)
        elif isinstance(node, ast.Assign) and "action" in ast.unparse(node.targets[0]):
            found |= dotted_names(node.value)
    return found


def test_every_action_in_the_code_has_a_sentence():
    files = [path for path in (settings.BASE_DIR / "apps").rglob("*.py") if path.name != "sentences.py"]
    used = {action for path in files for action in actions_in(path.read_text())}

    assert {"memory.saved", "memory.paused", "case.voted", "staff.signed_out"} <= used
    assert {*used, *COMPOSED, *ledger.ACTIONS, *queuing.ACTIONS, *REMOVING_TEXT} - SENTENCES.keys() <= {
        "case.decided"  # a webhook's type
    }


def test_an_unknown_action_still_reads():
    assert "lamp.lit" in sentence_for("lamp.lit")
