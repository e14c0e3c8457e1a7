"""Real applications and themes, each filled with the same seeded records, that `benchmarks.columns` reads.

Each function builds a site in an empty folder, and returns its list pages in order.
"""

import json
import random
import subprocess
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from tests.applications.seeded import WORDS

PYTHON_PACKAGES = (
    "pelican[markdown]",
    "nikola",
    "mkdocs-material",
    "django-oscar",
    "sorl-thumbnail",
    "whoosh",
    "ablog",
)
NODE_PACKAGES = (
    "hexo@7",
    "hexo-generator-index",
    "hexo-renderer-ejs",
    "hexo-renderer-marked",
    "hexo-theme-landscape",
)
type Post = dict[str, object]
type Builder = Callable[[Path, Path, Path], list[Path]]
"""Takes the folder, the `bin` of the Python packages, and the `node_modules`."""


def _post(number: int) -> Post:
    chance = random.Random(number)
    return {
        "number": number,
        "title": f"{' '.join(chance.sample(WORDS, 2)).title()} item{number:04}x",
        "author": chance.choice(("Zoë Adler", "Ben Okoro", "Mina Park", "Ivo Petrov")),
        "date": date(2024, 12, 1) - timedelta(days=23 * number),
        "category": chance.choice(("Fiction", "History", "Travel")),
        "tags": sorted(chance.sample(("coastal", "nordic", "urban", "rural"), chance.randrange(1, 3))),
        "summary": f"{' '.join(chance.choices(WORDS, k=chance.randrange(8, 30))).capitalize()}.",
        "price": f"{chance.randrange(5, 60)}.{chance.choice(('00', '50', '99'))}",
        "stock": chance.randrange(3),
    }


POSTS = [_post(number) for number in range(1, 31)]


def _run(folder: Path, *command: object) -> None:
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)


def _write(folder: Path, template: str, tags: str = ", ") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    suffix = "rst" if template.startswith("..") else "md"
    for post in POSTS:
        values = post | {"tags": tags.join(post["tags"]), "key": str(post["author"])[:2].lower()}
        (folder / f"p{post['number']}.{suffix}").write_text(template.format(**values), "utf-8")


def _pelican(theme: str) -> Builder:
    def build(folder: Path, programs: Path, _modules: Path) -> list[Path]:
        head = "Title: {title}\nDate: {date}\nAuthor: {author}\nCategory: {category}\nTags: {tags}\n"
        _write(folder / "content", head + "\n{summary}\n")
        (folder / "conf.py").write_text(f"THEME = {theme!r}\nDEFAULT_PAGINATION = 10\nTIMEZONE = 'UTC'\n")
        _run(folder, programs / "pelican", "content", "-s", "conf.py", "-o", "output")
        return [folder / "output" / f"index{page}.html" for page in ("", 2, 3)]

    return build


def _nikola(folder: Path, programs: Path, _modules: Path) -> list[Path]:
    _run(folder, programs / "nikola", "init", "-q", "site")
    head = ".. title: {title}\n.. date: {date} 00:00:00 UTC\n.. author: {author}\n.. tags: {tags}\n"
    _write(folder / "site/posts", head + "\n{summary}\n")
    _run(folder / "site", programs / "nikola", "build")
    return [folder / "site/output" / f"index{page}.html" for page in ("", "-2", "-1")]


def _material(folder: Path, programs: Path, _modules: Path) -> list[Path]:
    head = "---\ndate: {date}\ncategories: [{category}]\n---\n"
    _write(folder / "docs/blog/posts", head + "# {title}\n\n{summary}\n\n<!-- more -->\n\nThe rest.\n")
    (folder / "docs/index.md").write_text("# Home\n")
    (folder / "mkdocs.yml").write_text("site_name: Notes\ntheme: {name: material}\nplugins: [blog]\n")
    _run(folder, programs / "mkdocs", "build")
    return [folder / "site/blog" / page / "index.html" for page in ("", "page/2", "page/3")]


def _ablog(folder: Path, programs: Path, _modules: Path) -> list[Path]:
    head = ".. post:: {date}\n   :author: {author}\n   :category: {category}\n   :tags: {tags}\n"
    _write(folder / "posts", head + "\n{title}\n" + "=" * 60 + "\n\n{summary}\n")
    (folder / "index.rst").write_text("Notes\n=====\n")
    (folder / "conf.py").write_text("extensions = ['ablog']\npost_date_format = '%Y-%m-%d'\n")
    _run(folder, programs / "sphinx-build", "-q", ".", "output")
    return [folder / "output/blog.html"]


def _hexo(folder: Path, _programs: Path, modules: Path) -> list[Path]:
    head = "---\ntitle: {title}\ndate: {date} 12:00\ncategories: [{category}]\ntags: [{tags}]\n---\n"
    _write(folder / "source/_posts", head + "{summary}\n")
    (folder / "node_modules").symlink_to(modules)
    used = {name.partition("@")[0]: "*" for name in NODE_PACKAGES}
    (folder / "package.json").write_text(json.dumps({"hexo": {"version": "7"}, "dependencies": used}))
    (folder / "_config.yml").write_text("theme: landscape\n")
    _run(folder, modules / ".bin/hexo", "generate")
    return [folder / "public" / page / "index.html" for page in ("", "page/2", "page/3")]


def _oscar(folder: Path, programs: Path, _modules: Path) -> list[Path]:
    (folder / "posts.json").write_text(json.dumps(POSTS, default=str))
    _run(folder, programs / "python", Path(__file__).with_name("columns_oscar.py"))
    return [folder / f"page{page}.html" for page in (1, 2, 3)]


BLOG = ("title", "date", "summary")
SITES: dict[str, tuple[Builder, tuple[str, ...]]] = {
    "Pelican, notmyidea": (_pelican("notmyidea"), (*BLOG, "author", "category", "tags")),
    "Pelican, simple": (_pelican("simple"), (*BLOG, "author")),
    "Nikola, bootblog4": (_nikola, (*BLOG, "author")),
    "Material for MkDocs": (_material, (*BLOG, "category")),
    "Sphinx, ABlog": (_ablog, (*BLOG, "author", "category", "tags")),
    "Hexo, landscape": (_hexo, (*BLOG, "category", "tags")),
    "Oscar": (_oscar, ("title", "price", "stock")),
}
"""How each is built, and which of the seeded values its lists show."""
