"""What a form is for."""

from turbohtml import Element

from harvest.forms.model import Form, Kind
from harvest.parsed import Parsed


def judge(page: Parsed, form: Form, element: Element, members: list[Element]) -> Kind:
    types = [control.type for control in form.controls]
    if "password" in types:
        return Kind.LOGIN if types.count("password") == 1 else Kind.SIGNUP
    if "textarea" in types or "email" in types:
        return Kind.CONTACT
    return Kind.SEARCH if set(types) - {"hidden"} else Kind.OTHER
