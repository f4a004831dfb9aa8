import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import portal.accounts.models
import portal.core.clock


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("attrdict", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("pages", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Milestone",
            fields=[
                ("name", models.CharField(max_length=40, primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("place", models.CharField(blank=True, max_length=200)),
                ("zone", models.CharField(blank=True, help_text="Empty to follow the browser.", max_length=60)),
                (
                    "language",
                    models.CharField(
                        default="en", help_text="For mail and feeds, which have no browser.", max_length=10
                    ),
                ),
                ("wants_mail", models.BooleanField(default=True)),
                ("news_token", models.CharField(default=portal.accounts.models.new_token, max_length=40, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="SignInAttempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("username", models.CharField(db_index=True, max_length=150)),
                ("at", models.DateTimeField(db_index=True, default=portal.core.clock.now)),
            ],
        ),
        migrations.CreateModel(
            name="SavedView",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("path", models.TextField()),
                ("query", models.TextField(blank=True)),
                ("token", models.CharField(default=portal.accounts.models.new_token, max_length=40, unique=True)),
                ("seen", models.JSONField(default=list, help_text="Ids of the records that have matched so far.")),
                (
                    "theme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="attrdict.theme"
                    ),
                ),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="SignInLink",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("expires_at", models.DateTimeField()),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("match", "Match"), ("change", "Change"), ("overtaken", "Overtaken")], max_length=10
                    ),
                ),
                ("about", models.BigIntegerField(default=0, help_text="The change or correction.")),
                ("view_name", models.CharField(blank=True, max_length=200)),
                ("at", models.DateTimeField(default=portal.core.clock.now)),
                ("read", models.BooleanField(default=False)),
                ("mailed", models.BooleanField(db_index=True, default=False)),
                (
                    "record",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="pages.record"),
                ),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "ordering": ["-pk"],
                "constraints": [models.UniqueConstraint(fields=("user", "record", "kind", "about"), name="told_once")],
            },
        ),
        migrations.CreateModel(
            name="Star",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "record",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stars", to="pages.record"
                    ),
                ),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "record"), name="one_star")],
            },
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=portal.core.clock.now)),
                (
                    "record",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="pages.record"),
                ),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "record"), name="one_visit")],
            },
        ),
    ]
