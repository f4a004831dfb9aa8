from playwright.sync_api import expect


def test_an_address_is_revoked_only_by_its_button_and_after_a_question(page):
    page.get_by_text("Watch and subscribe").click()
    page.get_by_role("button", name="Save this view").click()
    questions, answers = [], iter(["dismiss", "dismiss", "dismiss", "accept"])
    page.on("dialog", lambda dialog: (questions.append(dialog.message), getattr(dialog, next(answers))()))
    boxes = page.locator("input[readonly]")
    expect(boxes).to_have_count(2)
    before = [box.input_value() for box in boxes.all()]
    for box in boxes.all():
        box.press("Enter")
    assert questions == []
    for button in page.locator("main button").all():
        button.click()
    page.reload()
    assert (len(questions), [box.input_value() for box in boxes.all()]) == (3, before)
    page.get_by_role("button", name="Revoke the address").first.click()
    expect(boxes.first).not_to_have_value(before[0])


def test_a_long_pasted_address_leaves_the_button_on_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 600})
    page.get_by_label("Addresses to collect").fill("https://conference.example/" + "a" * 300)
    expect(page.get_by_role("button", name="Collect", exact=True)).to_be_in_viewport(ratio=1)


def test_a_failed_request_is_shown_until_one_succeeds(page, portal):
    job = portal.python(
        "job = Job.objects.create(theme=Theme.objects.first(), kind='collect')\n"
        "job.tasks.create(step='url', state='running', ticket='0' * 31 + '1', due_at='2999-01-01T00:00Z')\nprint(job.pk)"
    )
    page.goto(f"/jobs/{job}/")
    page.route("**/jobs/*/", lambda route: route.fulfill(status=503))
    expect(page.get_by_text("The portal is not answering")).to_be_visible()
    page.unroute("**/jobs/*/")
    expect(page.get_by_text("The portal is not answering")).to_be_hidden()
