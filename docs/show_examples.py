"""For the site's build: it shows `>>>` lines as code only under the heading "Examples"."""

import griffe


class ShowExamples(griffe.Extension):
    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = obj.docstring.value.replace("\nExample:\n", "\nExamples:\n")
