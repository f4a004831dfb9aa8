from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path, re_path

from portal.web.forms.accounts import LimitedSignInForm
from portal.web.views import accounts, collecting, curating, jobs, mending, picking, tables, teaching, viewer, watching
from portal.web.views.health import health

_TOKEN = r"(?P<token>[\w-]{1,40})"

urlpatterns = [
    path("", tables.home, name="home"),
    path("themes/<str:theme>/", tables.home, name="theme"),
    path("themes/<str:theme>/aside/", curating.put_aside, name="aside"),
    path("themes/<str:theme>/review/", teaching.review, name="review"),
    path("themes/<str:theme>/learn/", teaching.learn, name="learn"),
    path("pages/<int:record>/", viewer.viewer, name="viewer"),
    path("pages/<int:record>/<str:key>/", tables.merged, name="merged"),
    path("similar/<int:record>/", tables.merged, name="similar"),
    path("frames/<int:page>/", viewer.frame, name="frame"),
    path("frames/<int:page>/pick/", picking.pick, name="pick"),
    path("add/", collecting.add, name="add"),
    path("add/by-hand/", collecting.add_by_hand, name="add_by_hand"),
    path("records/<int:record>/follow/", collecting.follow, name="follow"),
    path("tasks/<int:task>/confirm/", jobs.confirm_sheet, name="confirm_sheet"),
    path("records/<int:record>/find-like/", collecting.find_like, name="find_like"),
    path("records/<int:record>/check/", collecting.check_now, name="check_now"),
    path("records/<int:record>/star/", watching.star, name="star"),
    path("records/<int:record>/details/", curating.save_details, name="save_details"),
    path("records/<int:record>/remove/", curating.set_status, {"action": "remove"}, name="remove"),
    path("records/<int:record>/restore/", curating.set_status, {"action": "restore"}, name="restore"),
    path("records/<int:record>/pages/", mending.pages, name="record_pages"),
    path("records/<int:record>/merge/", mending.merge, name="merge_records"),
    path("frames/<int:page>/split/", mending.split, name="split"),
    path("copies/<int:copy>/", viewer.copy_frame, name="copy"),
    path("copies/<int:copy>/use/", mending.use_copy, name="use_copy"),
    path("tasks/<int:task>/answer/", jobs.answer_upload, name="answer_upload"),
    path("records/<int:record>/correct/", teaching.correct, name="correct"),
    path("corrections/<int:correction>/undo/", teaching.undo, name="undo"),
    path("corrections/<int:correction>/keep/", teaching.keep, name="keep"),
    path("corrections/<int:correction>/accept/", teaching.accept, name="accept"),
    path("corrections/<int:correction>/name/", teaching.add_label, name="add_label"),
    path("sample/remove/", curating.remove_sample, name="remove_sample"),
    path("jobs/", jobs.job_list, name="jobs"),
    path("jobs/<int:job>/", jobs.job_detail, name="job"),
    path("jobs/<int:job>/cancel/", jobs.job_action, {"action": "cancel"}, name="cancel_job"),
    path("jobs/<int:job>/retry/", jobs.job_action, {"action": "retry"}, name="retry_job"),
    path("watching/", watching.watching, name="watching"),
    path("watching/save/", watching.save_view, name="save_view"),
    path("watching/<int:view>/delete/", watching.change_view, {"action": "delete"}, name="delete_view"),
    path("watching/<int:view>/revoke/", watching.change_view, {"action": "revoke"}, name="revoke_view"),
    re_path(rf"^feeds/{_TOKEN}/news\.atom$", watching.news_feed, name="news_feed"),
    re_path(rf"^feeds/{_TOKEN}/view\.(?P<kind>ics|atom)$", watching.view_feed, name="view_feed"),
    path("account/", accounts.account, name="account"),
    path(
        "sign-in/",
        LoginView.as_view(template_name="accounts/sign_in.html", form_class=LimitedSignInForm),
        name="sign_in",
    ),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    re_path(rf"^welcome/{_TOKEN}/$", accounts.welcome, name="welcome"),
    path("health/", health, name="health"),
    path("admin/", admin.site.urls),
]
