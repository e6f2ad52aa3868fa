"""The rules on the kinds of code that Django, Flask and FastAPI projects have."""

import pytest

IMPORTS = """\
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage, send_mail
from django.http import JsonResponse
from django.utils.translation import gettext as _, gettext_lazy as tr
from flask import abort, flash
import email.message, logging, prometheus_client, requests, structlog

audit = logging.getLogger("audit")
bestellungen = prometheus_client.Counter("orders", "Orders")

def refuse(text, status=400): return JsonResponse({"error": text}, status=status)
def answer(text, status): return JsonResponse({"text": text}, status=status)
def created(): return answer("ok", 201), answer("ok", 404)
"""

#: The deciding rule, and the body of a function with the change marked.
COSMETIC = [
    ("eager-loading", 'return Book.objects.select_related(«"author"→None»)'),
    ("eager-loading", 'return Book.objects.prefetch_related(«"tags", →»"shops")'),
    ("eager-loading", "return query.options(«joinedload(Book.author)→»)"),
    ("speed-only", "Book.objects.bulk_create(x, batch_size=«500→501»)"),
    ("header-case", 'return x.headers["«ETag→etag»"]'),
    ("header-case", 'return x.headers.get("«X-Key→X-KEY»")'),
    ("header-case", 'return "«X-Key→x-key»" in x.headers'),
    ("header-case", 'x.add_header("«Token→TOKEN»", "1")'),
    ("header-case", 'x["«Content-Disposition→content-disposition»"] = "inline"'),
    ("mail-wording", 'send_mail("«Welcome→WELCOME»", x.body, None, [x.email])'),
    ("mail-wording", 'title = «f"Order {x.id}"→None»; EmailMessage(title, x.body).send()'),
    ("mail-wording", 'send_mail("Hi", "«Your order is in→YOUR ORDER IS IN»", None, [x.email])'),
    ("mail-wording", 'x["Subject"] = "«Welcome→XXWelcomeXX»"'),
    ("mail-wording", 'x.notify(subject="«Order sent→ORDER SENT»")'),
    ("notice-text", 'messages.success(x, "«Saved→SAVED»")'),
    ("notice-text", 'flash("Saved", «"info"→»)'),
    ("error-wording", 'raise ValidationError({"end": "«Too early→TOO EARLY»"})'),
    ("error-wording", 'return JsonResponse({"error": "«Not yours→NOT YOURS»"}, status=403)'),
    ("error-wording", 'return {"error": "«Not yours→NOT YOURS»"}, 403'),
    ("exception-wording", 'abort(404, "«No such page→NO SUCH PAGE»")'),
    ("exception-wording", 'raise ValidationError(_("«Too early→TOO EARLY»"), code="early")'),
    ("lost-message", 'raise HTTPException(403, detail=«"admin only"→None»)'),
    ("translated-text", 'return _("«Paid→PAID»")'),
    ("label-text", 'x.fields["name"].label = "«Full name→FULL NAME»"'),
    ("plural-form", """x.say(f"sent {x} mail{'' if x == «1→2» else 's'}")"""),
    ("logging", 'count = «x.get_count()→None»; log.info("%s rows", count)'),
    # What made an object tells what it is, whatever it is called.
    ("logging", 'audit.info("paid %s", «x→None»)'),
    ("logging", 'spur = structlog.get_logger().bind(a=1); spur.info("«paid→PAID»")'),
    ("logging", 'x.out = audit.getChild("a"); x.out.warning(«x.id→None»)'),
    ("metrics", 'bestellungen.labels("«paid→PAID»").inc()'),
    ("header-case", 'm = email.message.EmailMessage(); m["«To→TO»"] = x; return m'),
    ("error-wording", 'return refuse("«Not yours→NOT YOURS»", 403)'),
    ("error-wording", 'return JsonResponse({"detail": "«gone→GONE»"}, status=410)'),
    (
        "error-wording",
        'e = {}; e.setdefault("end", []).append("«Too early→TOO EARLY»"); raise ValidationError(e)',
    ),
    ("mail-wording", 'send_mail("Hi", "« →XX XX»".join(x.lines), None, [x.email])'),
    ("translated-text", 'return tr("«Order paid→ORDER PAID»")'),
    ("mail-wording", 'm = EmailMessage(); m.subject = "«Your order→YOUR ORDER»"; m.send()'),
    ("header-case", 'h = {"«Api-Key→api-key»": x}; return requests.get(URL, headers=h)'),
    ("header-case", 'h = {}; h["«Api-Key→api-key»"] = x; return requests.get(URL, headers=h)'),
    ("header-case", 'r = JsonResponse({}); r["«Link→LINK»"] = x; return r'),
    ("header-case", 'r = JsonResponse({}); r.setdefault("«Link→LINK»", x); return r'),
    ("header-case", 'return x.body, 200, {"«Link→LINK»": x.next}'),
    ("cache-miss", 'n = «cache.get("n")→None»; n or cache.set("n", x.count()); return n'),
]
UNCERTAIN = [
    ("error-word", 'return refuse("«unauthorized→UNAUTHORIZED»", 401)'),
    ("sentence", 'return answer("«Not yours→NOT YOURS»", 403)'),
    ("saved-fields", 'x.save(«update_fields=["paid"]→»)'),
    ("media-type-case", 'return Response(x, content_type="«text/csv→TEXT/CSV»")'),
    ("tuning-number", "x.get(timeout=«30→31»)"),
    ("lost-text", 'return Field(label=«_("Full name")→None»)'),
]
MATERIAL = [
    ("text-value", 'return Book.objects.select_related("«author→AUTHOR»")'),
    ("lost-option", 'return Book.objects.select_related(«"author"→None», "shop")'),
    ("lost-option", 'return Book.objects.only(«"title"→None»)'),
    ("lost-argument", "return query.options(«joinedload(Book.author)→None»)"),
    ("text-value", 'return x.headers["«ETag→XXETagXX»"]'),
    ("text-value", 'return x.META["«HTTP_HOST→http_host»"]'),
    ("lost-argument", 'send_mail("Hi", x.body, None, «[x.email]→None»)'),
    ("lost-option", 'send_mail(«"Hi", →»x.body, None, [x.email])'),
    ("lost-option", 'flash(«"Saved", →»category="info")'),
    ("exception-data", 'raise ValidationError({"«end→END»": "Too early"})'),
    ("exception-data", 'raise ValidationError("Too early", code="«early→EARLY»")'),
    ("exception-data", 'return JsonResponse({"«error→ERROR»": "Not yours"}, status=403)'),
    ("exception-data", 'return JsonResponse({"error": "«no_stock→NO_STOCK»"}, status=409)'),
    ("constant", 'return JsonResponse({"error": "Not yours"}, status=«403→404»)'),
    ("lost-option", "return Book.objects.filter(sold=«False→None»)"),
    ("lost-option", 'return getattr(x, "name", «""→»)'),
    ("lost-work", 'count = «x.purge()→None»; log.info("purged %s", count)'),
    ("crash", 'log.info(_("«Sent %(n)s→SENT %(N)S»") % {"n": x})'),
    ("crash", 'raise ValueError("«Bad {name}→BAD {NAME}»".format(name=x))'),
    ("crash", 'raise ValueError("Bad {name}".format(«name=x→»))'),
    ("crash", 'raise ValueError("Bad " «+→-» x)'),
    ("crash", 'raise ValueError(_(«"Too early"→None»))'),
    ("crash", 'log.info("got %s", x["«id→ID»"])'),
    ("crash", 'names = «x.names→None»; log.info(", ".join(names))'),
    ("crash", 'return x.get("title", «""→None»).strip()'),
    ("crash", 'log.info(ngettext("one", "many", «x→None»))'),
    ("exception-data", 'return JsonResponse({"code": "«gone→GONE»"}, status=410)'),
    ("lost-argument", "x.audit = Trail(); x.audit.info(«x.id→None»)"),
    ("text-value", 'm = {}; m["«To→TO»"] = x; return m'),
    ("text-value", 'h = {"«Api-Key→api-key»": x}; return requests.get(URL, params=h)'),
    ("text-value", 'r = JsonResponse({}); r.set_cookie("«theme→THEME»", x); return r'),
    ("text-value", 'return x.body, 3, {"«Link→LINK»": x.next}'),
    ("text-value", 'x.subject = "«maths→MATHS»"'),
    ("exception-data", 'raise ValidationError(dict(«end→endXX»="Too early"))'),
    ("exception-data", 'e = defaultdict(list); e["«end→END»"] = x; raise ValidationError(e)'),
    ("lost-work", 'row = «x.get_or_create(a=1)→None»; log.info("%s", row)'),
    ("lost-work", 'reply = «requests.get(x)→None»; log.info("pinged: %s", reply)'),
    # Words that are looked up are data, however much they read like a sentence.
    ("text-value", 'return x.get("«Created By→CREATED BY»")'),
    ("text-value", 'errors = ["«Due Date→DUE DATE»"]; return errors, x["Due Date"]'),
    ("text-value", 'return 2 if {"«high→HIGH»", "urgent"} & x else 3'),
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
    ("helper", "rule"),
    [
        ("return len(x.rows)", "logging"),
        ("x.rows = []; return 0", "lost-work"),
        ("return x.session.execute(SQL).rowcount", "lost-work"),
    ],
)
def test_the_body_of_a_function_tells_whether_a_logged_call_does_work(rank, helper, rule):
    source = f'def zählen(x): {helper}\ndef f(x): log.info("%s", «zählen(x)→None»)'

    assert rank(source)["rules"][0] == rule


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
        ('RuntimeError("Replace me")', "uncertain"),
    ],
)
def test_a_function_that_only_raises_is_abstract_unless_it_raises_what_it_gets(rank, error, tier):
    source = f'def refuse(what): raise {error}\ndef f(x): refuse(«"Too early"→None»)'

    assert rank(source)["tier"] == tier


@pytest.mark.parametrize("status", ["409", "error.code", "error.http_status"])
def test_the_error_that_a_handler_is_given_is_wording(rank, status):
    source = f"""
        @app.errorhandler(Late)
        def late(error): return {{"detail": str(«error→None»)}}, {status}
        """

    assert rank(source)["rules"] == ["error-wording"]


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
