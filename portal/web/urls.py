from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path, re_path

from portal.accounts import users
from portal.web.views import collecting as collect
from portal.web.views import curating
from portal.web.views import jobs as jobs
from portal.web.views import tables as merge
from portal.web.views import teaching as teach
from portal.web.views import viewer as viewer
from portal.web.views import watching as lab
from portal.web.views.health import health

_TOKEN = r"(?P<token>[\w-]{1,40})"

urlpatterns = [
    path("", merge.home, name="home"),
    path("themes/<str:theme>/", merge.home, name="theme"),
    path("themes/<str:theme>/aside/", curating.put_aside, name="aside"),
    path("themes/<str:theme>/review/", teach.review, name="review"),
    path("themes/<str:theme>/learn/", teach.learn, name="learn"),
    path("pages/<int:record>/", viewer.viewer, name="viewer"),
    path("pages/<int:record>/<str:key>/", merge.merged, name="merged"),
    path("similar/<int:record>/", merge.merged, name="similar"),
    path("frames/<int:page>/", viewer.frame, name="frame"),
    path("frames/<int:page>/pick/", teach.pick, name="pick"),
    path("add/", collect.add, name="add"),
    path("records/<int:record>/find-like/", collect.find_like, name="find_like"),
    path("records/<int:record>/check/", collect.check_now, name="check_now"),
    path("records/<int:record>/star/", lab.star, name="star"),
    path("records/<int:record>/details/", curating.save_details, name="save_details"),
    path("records/<int:record>/remove/", curating.set_status, {"action": "remove"}, name="remove"),
    path("records/<int:record>/restore/", curating.set_status, {"action": "restore"}, name="restore"),
    path("records/<int:record>/correct/", teach.correct, name="correct"),
    path("corrections/<int:correction>/undo/", teach.undo, name="undo"),
    path("corrections/<int:correction>/keep/", teach.keep, name="keep"),
    path("corrections/<int:correction>/name/", teach.add_label, name="add_label"),
    path("sample/remove/", curating.remove_sample, name="remove_sample"),
    path("jobs/", jobs.job_list, name="jobs"),
    path("jobs/<int:job>/", jobs.job_detail, name="job"),
    path("jobs/<int:job>/cancel/", jobs.job_action, {"action": "cancel"}, name="cancel_job"),
    path("jobs/<int:job>/retry/", jobs.job_action, {"action": "retry"}, name="retry_job"),
    path("watching/", lab.watching, name="watching"),
    path("watching/save/", lab.save_view, name="save_view"),
    path("watching/<int:view>/delete/", lab.change_view, {"action": "delete"}, name="delete_view"),
    path("watching/<int:view>/revoke/", lab.change_view, {"action": "revoke"}, name="revoke_view"),
    re_path(rf"^feeds/{_TOKEN}/news\.atom$", lab.news_feed, name="news_feed"),
    re_path(rf"^feeds/{_TOKEN}/view\.(?P<kind>ics|atom)$", lab.view_feed, name="view_feed"),
    path("account/", lab.account, name="account"),
    path(
        "sign-in/",
        LoginView.as_view(template_name="lab/sign_in.html", form_class=users.LimitedSignInForm),
        name="sign_in",
    ),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    re_path(rf"^welcome/{_TOKEN}/$", users.welcome, name="welcome"),
    path("health/", health, name="health"),
    path("admin/", admin.site.urls),
]
