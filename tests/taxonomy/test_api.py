from django.core.files.uploadedfile import SimpleUploadedFile

from taxonomy.models import Taxonomy


def upload(api, content, **options):
    file = SimpleUploadedFile("mine.yaml", content)
    return api.post("/api/v1/taxonomies/", {"file": file, **options}, format="multipart")


def test_the_built_in_versions_are_listed_and_read(api, django_assert_max_num_queries):
    with django_assert_max_num_queries(4):
        listed = {it["name"]: it["versions"] for it in api.get("/api/v1/taxonomies/").json()["results"]}
    assert [(it["version"], it["categories"]) for it in listed["bu"]] == [("bu@1", 17), ("bu@2", 13)]
    assert api.get("/api/v1/taxonomies/td/").json()["version"] == "td@2"
    categories = api.get("/api/v1/taxonomies/breakdown@1/").json()["content"]["categories"]
    assert [category["code"] for category in categories] == ["NB", "PB", "B"]


def test_a_file_is_downloaded_changed_and_published(api):
    file = api.get("/api/v1/taxonomies/breakdown/file/").content.replace(b"Possible breakdown", b"Doubtful")
    published = upload(api, file, name="mine", note="Shorter", publish=True)
    assert (published.status_code, published.json()["version"], published.json()["note"]) == (201, "mine@1", "Shorter")
    assert "Doubtful" in api.get("/api/v1/taxonomies/mine/changes/?since=breakdown").text
    assert "Doubtful" in api.get("/api/v1/taxonomies/mine/manual/").text


def test_a_draft_is_published_or_discarded_and_a_version_stays(api):
    file = api.get("/api/v1/taxonomies/bu/file/").content
    assert upload(api, file).json()["version"] == "bu@draft"
    assert api.delete("/api/v1/taxonomies/bu@draft/").status_code == 204
    assert api.post("/api/v1/taxonomies/bu/publish/").status_code == 404
    upload(api, file)
    assert api.post("/api/v1/taxonomies/bu@draft/publish/", {"note": "Again"}).json()["version"] == "bu@3"
    assert "never changes" in api.delete("/api/v1/taxonomies/bu@3/").json()["detail"]


def test_a_bad_file_is_refused_by_name_and_leaves_nothing(api):
    refused = upload(api, b"title: [", name="mine")
    assert refused.status_code == 400 and "mine.yaml" in refused.json()["detail"]
    assert not Taxonomy.objects.filter(name="mine").exists()


def test_the_manual_comes_in_each_form_and_language(api):
    page = api.get("/api/v1/taxonomies/bu/manual/?format=html&language=ja")
    assert page["Content-Type"] == "text/html; charset=utf-8" and 'lang="ja"' in page.text
    assert "Choose from" in api.get("/api/v1/taxonomies/bu/manual/?language=fr").json()["detail"]


def test_changes_are_since_the_parent_unless_another_is_named(api):
    assert any(line.startswith("Merged") for line in api.get("/api/v1/taxonomies/bu/changes/").json()["categories"])
    assert api.get("/api/v1/taxonomies/breakdown/changes/").status_code == 400
