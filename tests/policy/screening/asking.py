from apps.policy.screening import Candidate, screen

SMALL_TALK = "We walked along the river and had lunch in the sun. The garden looks lovely in May. "


def findings_of_each(candidates):
    return [screened.findings for screened in screen(candidates)]


def findings(content, key="", labels=()):
    return findings_of_each([Candidate(content, key, tuple(labels))])[0]


def topics(content, **fields):
    return {finding.topic for finding in findings(content, **fields)}


def certain(content, **fields):
    return {finding.topic for finding in findings(content, **fields) if finding.certain}
