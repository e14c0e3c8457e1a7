"""Applications that live in scripts, made from real npm packages and filled with known words.

with Scripted("docsify") as site:
    site.url, site.planted  # each planted word, and a text that the right state shows beside it
"""

import json
import mimetypes
import random
from pathlib import Path

from tests.applications import node_modules
from tests.origin import Origin

PACKAGES = (
    "bootstrap@5",
    "datatables.net@3",
    "datatables.net-dt@3",
    "docsify@5",
    "jquery@4",
    "jstree@3",
    "react@18",
    "react-dom@18",
    "reveal.js@6",
    "swagger-ui-dist@5",
    "tabulator-tables@6",
    "vue@3",
    "vue-router@4",
)
NAMES = (
    "docsify",
    "datatables",
    "news",
    "bootstrap",
    "vue",
    "react",
    "jstree",
    "tabulator",
    "reveal",
    "swagger",
)
NEWS = Path(__file__).with_name("news")
SCRIPTS = {
    "jquery": "jquery/dist/jquery.min.js",
    "vue": "vue/dist/vue.global.prod.js",
}


class Scripted(Origin):
    def __init__(self, name):
        super().__init__()
        self.planted, self._chance = {}, random.Random(name)
        if name == "news":
            self._news()
        else:
            self._modules = node_modules(*PACKAGES)
            self.add(
                f"<!DOCTYPE html><meta charset=utf-8><title>{name}</title>{getattr(self, f'_{name}')()}",
                path="/",
            )

    def _word(self, beside=""):
        word = "".join(self._chance.choice("bdfgklmnprstvz") + self._chance.choice("aeiou") for _ in range(5))
        self.planted[word] = beside or word
        return word

    def _use(self, *files):
        for file in files:
            self.add((self._modules / file).read_bytes(), mimetypes.guess_type(file)[0], path=f"/{file}")
        forms = {"css": '<link rel=stylesheet href="/{}">', "js": '<script src="/{}"></script>'}
        return "".join(forms[file.rpartition(".")[2]].format(file) for file in files)

    def _json(self, path, value):
        self.add(json.dumps(value), "application/json", path=path)

    def _rows(self, count):
        cities = ("Oslo", "Lima", "Pune", "Graz", "Cork")
        return [
            [n, self._word(), self._chance.choice(cities), self._chance.randrange(99)]
            for n in range(1, count + 1)
        ]

    def _news(self):
        for file in NEWS.iterdir():
            self.add(
                file.read_bytes(),
                mimetypes.guess_type(file)[0],
                path=f"/{file.name}".replace("index.html", ""),
            )
        texts = [text for _, text in json.loads((NEWS / "news.json").read_text())]
        for text in texts + json.loads((NEWS / "days.json").read_text()):
            self.planted[text.split()[-1].strip(".") if text in texts else text] = text

    def _docsify(self):
        names = ["README", *(f"guide/page{n}" for n in range(1, 12))]
        for n, name in enumerate(names):
            title = f"Chapter {n} begins"
            parts = "".join(
                f"## Part {n}{p}\n\n" + f"Text of part {n}{p}. " * 60 + f"{self._word(title)}\n\n"
                for p in "abc"
            )
            self.add(f"# Topic {n}\n\n{title}.\n\n{parts}", "text/markdown", path=f"/{name}.md")
        self.add(
            "".join(f"- [Topic {n}](/{name}.md)\n" for n, name in enumerate(names)),
            "text/markdown",
            path="/_sidebar.md",
        )
        return (
            f"{self._use('docsify/dist/themes/core.min.css')}<body><div id=app></div>"
            f"<script>$docsify = {{name: 'Manual', loadSidebar: true, subMaxLevel: 2}}</script>"
            f"{self._use('docsify/dist/docsify.min.js')}"
        )

    def _datatables(self):
        self._json("/rows.json", {"data": self._rows(500)})
        files = ("datatables.net-dt/css/dataTables.dataTables.min.css", "datatables.net/js/dataTables.min.js")
        return (
            f"{self._use(SCRIPTS['jquery'], *files)}"
            "<table id=t><thead><tr><th>No<th>Name<th>City<th>Age</table>"
            "<script>new DataTable('#t', {ajax: '/rows.json', pageLength: 25})</script>"
        )

    def _tabulator(self):
        self._json(
            "/rows.json",
            [dict(zip(("no", "name", "city", "age"), row, strict=True)) for row in self._rows(300)],
        )
        files = ("tabulator-tables/dist/css/tabulator.min.css", "tabulator-tables/dist/js/tabulator.min.js")
        return f"""{self._use(*files)}<div id=t></div><script>
            new Tabulator('#t', {{ajaxURL: '/rows.json', autoColumns: true, height: 400}})</script>"""

    def _bootstrap(self):
        def toggle(kind, target, label):
            return f'<button class="btn" data-bs-toggle={kind} data-bs-target=#{target}>{label}</button>'

        tabs = "".join(toggle("tab", f"t{n}", f"Tab {n}") for n in range(4))
        folds = "".join(
            f"""<div>{toggle("collapse", f"c{n}", f"Question {n}")}
                <div id=c{n} class=collapse>{self._word()}</div></div>"""
            for n in range(8)
        )
        panes = "".join(
            f"""<div id=t{n} class="tab-pane fade {"" if n else "show active"}">
                {self._word()}{folds if n == 2 else ""}</div>"""
            for n in range(4)
        )
        modals = "".join(
            f"""{toggle("modal", f"m{n}", f"Offer {n}")}<div id=m{n} class="modal fade">
                <div class=modal-dialog><div class=modal-content>{self._word()}
                <button class=btn-close data-bs-dismiss=modal aria-label=Close></button></div></div></div>"""
            for n in range(4)
        )
        slides = "".join(
            f'<div class="carousel-item {"" if n else "active"}">{self._word()}</div>' for n in range(5)
        )
        return f"""{self._use("bootstrap/dist/css/bootstrap.min.css")}
            <div class="nav nav-tabs" role=tablist>{tabs.replace("btn", "btn active", 1)}</div>
            <div class=tab-content>{panes}</div>{modals}
            <div id=s class="carousel slide" data-bs-ride=carousel><div class=carousel-inner>{slides}</div>
            <button data-bs-target=#s data-bs-slide=next>On</button></div>
            <div class=dropdown><button data-bs-toggle=dropdown>Menu</button>
            <div class=dropdown-menu>{self._word()}</div></div><span id=tip title={self._word()}>Hint</span>
            {self._use("bootstrap/dist/js/bootstrap.bundle.min.js")}
            <script>new bootstrap.Tooltip('#tip')</script>"""

    def _vue(self):
        for n in range(12):
            self._json(
                f"/api/{n}", {"text": self._word(f"Product {n}"), "review": self._word(f"Product {n}")}
            )
        return f"""<div id=app></div>
            {self._use(SCRIPTS["vue"], "vue-router/dist/vue-router.global.prod.js")}<script>
            const List = {{template: `<p v-for="n in 4">
              <router-link :to="'/item/' + ($route.params.shelf * 4 + n - 1)">
              Thing {{{{$route.params.shelf * 4 + n}}}}</router-link></p>`}};
            const Item = {{data: () => ({{item: {{}}, open: false}}),
              async created() {{ this.item = await (await fetch('/api/' + this.$route.params.id)).json() }},
              template: `<h2>Product {{{{$route.params.id}}}}</h2><p>{{{{item.text}}}}</p>
                <span @click="open = !open">Reviews</span><p v-if=open>{{{{item.review}}}}</p>`}};
            const routes = [{{path: '/', redirect: '/shelf/0'}}, {{path: '/shelf/:shelf', component: List}},
              {{path: '/item/:id', component: Item}}];
            Vue.createApp({{template: `<nav><router-link v-for="(name, n) in ['Tools', 'Toys', 'Tents']"
              :to="'/shelf/' + n">{{{{name}}}} </router-link></nav><router-view/>`}})
              .use(VueRouter.createRouter({{history: VueRouter.createWebHashHistory(), routes}}))
              .mount('#app')</script>"""

    def _react(self):
        folders = {
            name: [[f"{name} letter {n}", self._word()] for n in range(9)] for name in ("Inbox", "Sent")
        }
        self._json("/mail", folders)
        files = ("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js")
        return f"""<div id=root></div>{self._use(*files)}<script>
            const h = React.createElement;
            function Mail() {{
              const [all, setAll] = React.useState({{}});
              const [[folder, page, open], go] = React.useState(['Inbox', 0, -1]);
              React.useEffect(() => void fetch('/mail').then(got => got.json()).then(setAll), []);
              return h('div', null,
                h('div', null, Object.keys(all).map(name =>
                  h('b', {{onClick: () => go([name, 0, -1])}}, name + ' '))),
                h('div', null, (all[folder] ?? []).slice(page * 3, page * 3 + 3)
                  .map(([subject, body], n) => h('div',
                  {{onDoubleClick: () => go([folder, page, n])}},
                  subject, n === open && h('p', null, body)))),
                h('button', {{disabled: page > 1, onClick: () => go([folder, page + 1, -1])}}, 'Older'));
            }}
            ReactDOM.createRoot(root).render(h(Mail))</script>"""

    def _jstree(self):
        def branch(name, depth):
            nodes = [{"id": f"{name}{n}", "text": self._word(), "children": depth < 2} for n in range(3)]
            self._json(f"/nodes/{name}", nodes)
            for node in nodes if depth < 2 else ():
                branch(node["id"], depth + 1)

        branch("n", 0)
        files = ("jstree/dist/themes/default/style.min.css", SCRIPTS["jquery"], "jstree/dist/jstree.min.js")
        return (
            f"{self._use(*files)}<div id=t></div><script>$('#t').jstree({{core: {{worker: false, data: "
            "{url: node => '/nodes/' + node.id.replace('#', 'n'), dataType: 'json'}}})</script>"
        )

    def _reveal(self):
        slides = "".join(
            f"<section><h2>Slide {n}</h2><p>{self._word(f'Slide {n}')}</section>" for n in range(10)
        )
        return (
            f"{self._use('reveal.js/dist/reveal.css')}"
            f"<div class=reveal><div class=slides>{slides}</div></div>"
            f"{self._use('reveal.js/dist/reveal.js')}<script>Reveal.initialize({{hash: true}})</script>"
        )

    def _swagger(self):
        answers = {"200": {"description": "Fine"}}
        paths = {
            f"/things{n}": {"get": {"description": self._word(), "responses": answers}} for n in range(8)
        }
        self._json(
            "/api.json", {"openapi": "3.0.0", "info": {"title": "Things", "version": "1"}, "paths": paths}
        )
        files = ("swagger-ui-dist/swagger-ui.css", "swagger-ui-dist/swagger-ui-bundle.js")
        return f"""<div id=ui></div>{self._use(*files)}
            <script>SwaggerUIBundle({{url: '/api.json', dom_id: '#ui'}})</script>"""
