"""The routes that the site really has."""

from dataclasses import dataclass

from django.urls import URLResolver, get_resolver, reverse

from tests.parity.routes.rules import RULES


@dataclass(frozen=True)
class Route:
    name: str
    pattern: str
    arguments: tuple[str, ...]

    @property
    def rule(self):
        return RULES[self.name]

    @property
    def is_api(self):
        return self.pattern.lstrip("^").startswith("api/")

    @property
    def is_admin(self):
        return self.pattern.startswith("admin/")

    def key_of(self, argument):
        return self.rule.using.get(argument, argument)

    def url(self, furniture):
        values = {each: furniture[self.key_of(each)] for each in self.arguments}
        return reverse(self.name, kwargs=values)


def all_routes(resolver=None, above=None):
    resolver, above = resolver or get_resolver(), above or Route("", "", ())
    for entry in resolver.url_patterns:
        pattern = above.pattern + str(entry.pattern)
        arguments = (*above.arguments, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            prefix = f"{above.name}{entry.namespace}:" if entry.namespace else above.name
            yield from all_routes(entry, Route(prefix, pattern, arguments))
        else:
            yield Route(above.name + entry.name if entry.name else pattern, pattern, arguments)


def ruled_routes():
    return [route for route in all_routes() if route.name in RULES]
