"""A stand-in for anaconda.org's API and its storage service, which cannot run here.

It keeps the habits that make uploads dangerous: a name is unique across labels, nothing can be overwritten, a release
and a package vanish with their last file, and a null field in a label request widens it.
"""

import base64
import datetime
import hashlib
import itertools
import json
import threading

TOKEN = "ab-secret-token"
OWNER = "someone"
NOT_FOUND = 404, {"error": "not found"}
CONFLICT = 409, {"error": "already exists"}


class Anaconda:
    def __init__(self):
        self.storage_url = None
        self.lock = threading.Lock()
        self.packages, self.releases, self.files, self.staged, self.blobs = {}, {}, {}, {}, {}
        self.quota = None

    def api(self, request):
        if request.path == "/":
            return 200, {}
        if request.headers.get("Authorization") != f"token {TOKEN}":
            return 401, {"error": "the token is not valid"}
        action, *rest = request.path.strip("/").split("/", 4)
        owner = rest.pop(0) if rest else OWNER
        handler = getattr(self, f"{request.method.lower()}_{action}", None)
        body = [json.loads(request.body)] if request.body else []
        with self.lock:
            return handler(*rest, *body) if handler and owner == OWNER else NOT_FOUND

    def storage(self, request):
        if "Authorization" in request.headers:
            return 400, b"<Error><Code>InvalidArgument</Code><Message>Unsupported Authorization</Message></Error>"
        if request.method == "GET":
            return 200, self.blobs[request.path.strip("/")]
        fields = request.form()
        form = dict(fields)
        digest = base64.b64encode(hashlib.md5(form["file"]).digest())
        if fields[-1][0] != "file" or form["Content-MD5"] != digest or int(form["Content-Length"]) != len(form["file"]):
            return 400, b"<Error><Code>InvalidDigest</Code></Error>"
        self.blobs[form["key"].decode()] = form["file"]
        return 201, b""

    def records(self, *place):
        return [record for key, record in self.files.items() if key[: len(place)] == place]

    def get_user(self):
        return 200, {"login": OWNER}

    def get_packages(self):
        return 200, list(self.packages.values())

    def get_package(self, name):
        return (200, self.packages[name] | {"files": self.records(name)}) if name in self.packages else NOT_FOUND

    def post_package(self, name, body):
        if name in self.packages:
            return CONFLICT
        attributes = body["public_attrs"]
        self.packages[name] = attributes | {"name": name, "public": body["public"]}
        self.packages[name]["license"] = attributes["license"]["name"]
        return 200, self.packages[name]

    def get_release(self, name, version):
        release = self.releases.get((name, version))
        return (200, release | {"distributions": self.records(name, version)}) if release else NOT_FOUND

    def post_release(self, name, version, body):
        if name not in self.packages:
            return NOT_FOUND
        if (name, version) in self.releases:
            return CONFLICT
        self.releases[name, version] = body
        return 200, body

    def get_dist(self, *key):
        return (200, self.files[key]) if key in self.files else NOT_FOUND

    def get_download(self, *key):
        if key not in self.files:
            return NOT_FOUND
        return 302, b"", {"Location": f"{self.storage_url}/{self.files[key]['id']}?signature=abc"}

    def delete_dist(self, name, version, basename):
        if not self.files.pop((name, version, basename), None):
            return NOT_FOUND
        if not self.records(name, version):
            del self.releases[name, version]
        if not self.records(name):
            del self.packages[name]
        return 200, {}

    def post_stage(self, name, version, basename, body):
        if (name, version) not in self.releases:
            return NOT_FOUND
        if (name, version, basename) in self.files:
            return CONFLICT
        ticket = body["sha256"]
        self.staged[ticket] = body
        return 200, {"post_url": self.storage_url, "form_data": {"key": ticket, "policy": "p"}, "dist_id": ticket}

    def post_commit(self, name, version, basename, body):
        ticket = body["dist_id"]
        if (name, version, basename) in self.files:
            return CONFLICT
        if (name, version) not in self.releases or ticket not in self.blobs:
            return NOT_FOUND
        data, staged = self.blobs[ticket], self.staged[ticket]
        if self.quota is not None and sum(record["size"] for record in self.records()) + len(data) > self.quota:
            return 402, {"error": "Storage requirements exceeded"}
        self.files[name, version, basename] = {key: value for key, value in staged.items() if key != "channels"} | {
            "id": ticket,
            "basename": basename,
            "version": version,
            "labels": list(staged["channels"]),
            "md5": hashlib.md5(data).hexdigest(),
            "size": len(data),
            "upload_time": str(datetime.datetime.now(datetime.timezone.utc)),
        }
        return 200, {"url": f"{OWNER}/{name}"}

    def in_scope(self, body):
        return self.records(*itertools.takewhile(bool, (body["package"], body["version"], body["basename"])))

    def get_channels(self):
        return 200, {label: {"is_locked": False} for record in self.records() for label in record["labels"]}

    def post_channels(self, label, body):
        for record in self.in_scope(body):
            record["labels"] = sorted({*record["labels"], label})
        return 201, {}

    def delete_channels(self, label, body):
        for record in self.in_scope(body):
            record["labels"] = [other for other in record["labels"] if other != label]
        return 201, {}
