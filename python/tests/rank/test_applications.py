"""The rules on the kinds of code that Django, Flask and FastAPI projects have."""

import pytest

IMPORTS = """\
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.mail import send_mail
from django.http import JsonResponse
from django.utils.translation import gettext as _, gettext_lazy
from flask import abort, flash
import logging, prometheus_client, requests, warnings

audit = logging.getLogger("audit")
bestellungen = prometheus_client.Counter("orders", "Orders")
"""

#: The deciding rule, and the body of a function with the change marked.
COSMETIC = [
    ("speed-only", 'return Book.objects.select_related(«"author"→None»)'),
    ("speed-only", 'return Book.objects.prefetch_related(«"tags", →»"shops")'),
    ("speed-only", "return query.options(«joinedload(Book.author)→»)"),
    ("speed-only", "Book.objects.bulk_create(x, batch_size=«500→501»)"),
    ("header-case", 'return x.headers["«ETag→etag»"]'),
    ("header-case", 'return x.headers.get("«X-Key→X-KEY»")'),
    ("header-case", 'x.add_header("«Token→TOKEN»", "1")'),
    ("notice-text", 'messages.success(x, "«Saved→SAVED»")'),
    ("notice-text", 'flash("Saved", «"info"→»)'),
    ("exception-wording", 'raise ValidationError({"end": "«Too early→TOO EARLY»"})'),
    ("exception-wording", 'return JsonResponse({"error": "«Not yours→NOT YOURS»"}, status=403)'),
    ("exception-wording", 'return {"error": "«Not yours→NOT YOURS»"}, 403'),
    ("exception-wording", 'abort(404, "«No such page→NO SUCH PAGE»")'),
    ("exception-wording", 'raise ValidationError(_("«Too early→TOO EARLY»"), code="early")'),
    ("exception-wording", 'raise HTTPException(403, detail=«"admin only"→None»)'),
    ("notice-text", 'return _("«Paid→PAID»")'),
    ("logging", 'count = «x.get_count()→None»; log.info("%s rows", count)'),
    # What made an object tells what it is, whatever it is called.
    ("logging", 'audit.info("paid %s", «x→None»)'),
    ("logging", 'bestellungen.labels("«paid→PAID»").inc()'),
]
UNCERTAIN = [
    ("sentence", 'x.notify(subject="«Welcome→WELCOME»")'),
    ("lost-text", 'return "{} rows were read".format(«x→None»)'),
    ("falsy-flag", 'return x.get("paid"«, False→»)'),
    ("sentence", 'return answer("«Not yours→NOT YOURS»", 403)'),
    ("saved-fields", 'x.save(«update_fields=["paid"]→»)'),
    ("lost-text", 'return Field(label=«_("Full name")→None»)'),
]
MATERIAL = [
    ("crash", 'raise ValueError(gettext_lazy(«"Too early"→None»))'),
    ("crash", 'raise ValueError(format_lazy("Bad {}"«, x→»))'),
    ("crash", 'warnings.warn("Old", stacklevel=«2→None»)'),
    ("logic", 'return Book.objects.select_related("«author→AUTHOR»")'),
    ("logic", 'return Book.objects.select_related(«"author"→None», "shop")'),
    ("logic", 'return Book.objects.only(«"title"→None»)'),
    ("logic", "return query.options(«joinedload(Book.author)→None»)"),
    ("logic", 'return x.headers["«ETag→XXETagXX»"]'),
    ("logic", 'return x.META["«HTTP_HOST→http_host»"]'),
    ("logic", 'send_mail("Hi", x.body, None, «[x.email]→None»)'),
    ("logic", 'send_mail(«"Hi", →»x.body, None, [x.email])'),
    ("logic", 'flash(«"Saved", →»category="info")'),
    ("exception-data", 'raise ValidationError({"«end→END»": "Too early"})'),
    ("exception-data", 'raise ValidationError("Too early", code="«early→EARLY»")'),
    ("exception-data", 'return JsonResponse({"«error→ERROR»": "Not yours"}, status=403)'),
    ("exception-data", 'return JsonResponse({"error": "«no_stock→NO_STOCK»"}, status=409)'),
    ("logic", 'return JsonResponse({"error": "Not yours"}, status=«403→404»)'),
    ("logic", "return Book.objects.filter(sold=«False→None»)"),
    ("logic", 'return getattr(x, "name", «""→»)'),
    ("lost-work", 'count = «x.purge()→None»; log.info("purged %s", count)'),
    ("crash", 'log.info(_("«Sent %(n)s→SENT %(N)S»") % {"n": x})'),
    ("crash", 'raise ValueError("«Bad {name}→BAD {NAME}»".format(name=x))'),
    ("crash", 'raise ValueError("Bad {name}".format(«name=x→»))'),
    ("crash", 'raise ValueError("Bad " «+→-» x)'),
    ("crash", 'raise ValueError(_(«"Too early"→None»))'),
    ("crash", 'log.info("got %s", x["«id→ID»"])'),
    ("crash", 'names = «x.names→None»; log.info(", ".join(names))'),
    ("logic", 'return x.get("title", «""→None»).strip()'),
    ("crash", 'log.info(ngettext("one", "many", «x→None»))'),
    ("exception-data", 'return JsonResponse({"code": "«gone→GONE»"}, status=410)'),
    ("logic", "x.audit = Trail(); x.audit.info(«x.id→None»)"),
    ("logic", 'm = {}; m["«To→TO»"] = x; return m'),
    ("logic", 'h = {"«Api-Key→api-key»": x}; return requests.get(URL, params=h)'),
    ("logic", 'r = JsonResponse({}); r.set_cookie("«theme→THEME»", x); return r'),
    ("logic", 'return x.body, 3, {"«Link→LINK»": x.next}'),
    ("logic", 'x.subject = "«maths→MATHS»"'),
    ("exception-data", 'raise ValidationError(dict(«end→endXX»="Too early"))'),
    ("logic", 'e = defaultdict(list); e["«end→END»"] = x; raise ValidationError(e)'),
    ("lost-work", 'row = «x.get_or_create(a=1)→None»; log.info("%s", row)'),
    ("lost-work", 'reply = «requests.get(x)→None»; log.info("pinged: %s", reply)'),
    # Words that are looked up are data, however much they read like a sentence.
    ("logic", 'return x.get("«Created By→CREATED BY»")'),
    ("logic", 'errors = ["«Due Date→DUE DATE»"]; return errors, x["Due Date"]'),
    ("logic", 'return 2 if {"«high→HIGH»", "urgent"} & x else 3'),
]


@pytest.mark.parametrize(
    ("tier", "rule", "body"),
    [
        *(("cosmetic", *case) for case in COSMETIC),
        *(("uncertain", *case) for case in UNCERTAIN),
        *(("material", *case) for case in MATERIAL),
    ],
)
def test_the_deciding_rule(rank, tier, rule, body):
    found = rank(f"{IMPORTS}def f(x): {body}")

    assert (found["tier"], found["rules"][0]) == (tier, rule)


@pytest.mark.parametrize(
    "source",
    [
        'def _problems(): return {"«end→END»": "Too early"}\n'
        "def f(): raise ValidationError(_problems())",
        'def _fail(what): raise ValidationError(what)\ndef f(): _fail({"«end→END»": "Too early"})',
    ],
)
def test_the_keys_of_an_error_are_followed_through_functions(rank, source):
    assert rank(source)["rules"][0] == "exception-data"


@pytest.mark.parametrize(
    ("error", "tier"),
    [
        ("ValueError(what)", "cosmetic"),
        ("NotImplementedError(what)", "uncertain"),
    ],
)
def test_a_function_that_only_raises_is_followed_unless_it_is_abstract(rank, error, tier):
    source = f'def refuse(what): raise {error}\ndef f(x): refuse(«"Too early"→None»)'

    assert rank(source)["tier"] == tier


@pytest.mark.parametrize(
    ("query", "tier"),
    [
        ("«SELECT id FROM books→select id from books»", "likely equivalent"),
        ("«SELECT a FROM b WHERE a = 'x'→select a from b where a = 'x'»", "likely equivalent"),
        ("«SELECT a FROM b WHERE a = :id→SELECT A FROM B WHERE A = :ID»", "material"),
        ("«SELECT id FROM books WHERE a = 'X'→select id from books where a = 'x'»", "material"),
    ],
)
def test_the_case_of_sql_matters_only_in_its_strings(rank, query, tier):
    assert rank(f'def f(db): return db.execute("{query}")')["tier"] == tier


def test_none_crashes_a_function_that_only_logs(rank):
    source = "def note(x): log.info(x.name)\ndef f(x): note(«x→None»)"

    assert rank(source)["rules"][0] == "crash"
