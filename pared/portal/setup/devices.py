"""The kinds of device whose set-up differs."""

from enum import StrEnum

from pared_i18n.messages import Message


class Device(StrEnum):
    ANDROID = "android"
    IOS = "ios"
    FIREFOX = "firefox"
    DESKTOP = "desktop"


NAMES = {
    Device.ANDROID: "Android",
    Device.IOS: "iPhone, iPad",
    Device.FIREFOX: "Firefox",
    Device.DESKTOP: Message("Computer"),
}
_SIGNS = (
    ("android", Device.ANDROID),
    ("iphone", Device.IOS),
    ("ipad", Device.IOS),
    ("firefox/", Device.FIREFOX),
)


def device_of(user_agent: str) -> Device:
    """On a phone Firefox uses the system's proxy, so the system counts first."""
    return next((device for sign, device in _SIGNS if sign in user_agent.lower()), Device.DESKTOP)


def may_be_ipad(user_agent: str) -> bool:
    """An iPad sends the same `User-Agent` as a Mac. Only a style sheet can tell, by the touch screen."""
    return "macintosh" in user_agent.lower() and device_of(user_agent) is Device.DESKTOP
