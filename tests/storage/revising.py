"""Sites that give a pass cause for revisions, and a plain reading of the versions that it wrote."""

import json
import re
from collections import defaultdict
from dataclasses import replace

from job.simulated.web import reply

# Too long to pass for a placeholder, so that only its siblings expose it.
WALL = "Palvelu ei ole juuri nyt käytettävissä huoltotöiden vuoksi, joten yritä hetken kuluttua uudelleen."


def refuse(site):
    site.overrides["/stories/*"] = reply(403)


def show_instead(site, *lines):
    """Each story's page keeps its headline, and has these lines for a text."""
    body = "".join(f"<p>{line}</p>" for line in lines)
    for story in site.paper.stories:
        site.overrides[story.path] = reply(body=re.sub("<p>.*</p>", body, site.paper.page(story)))


def retitle(site):
    story = site.paper.stories[0]
    site.paper.stories[0] = replace(story, title=f"Update: {story.title}")


def versions(files):
    """By URL, oldest first. `files` has the content of each path. A line that is not whole raises."""
    found = defaultdict(list)
    for path in sorted(files, key=lambda path: (path.partition("/")[0], path.rpartition("/")[2])):
        if path.startswith(("articles/", "revisions/")):
            for record in map(json.loads, files[path].splitlines()):
                found[record["url"]].append(record)
    return found


def is_up_to_date(found, *sites):
    stories = {site.url(story.path): story for site in sites for story in site.paper.stories}
    latest = {url: (records[-1]["title"], records[-1]["text"]) for url, records in found.items()}
    return latest == {url: (story.title, "\n".join(story.paragraphs)) for url, story in stories.items()}
