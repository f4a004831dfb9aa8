from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("attrdict", "0010_facts"),
    ]

    operations = [
        migrations.AddField(
            model_name="attribute",
            name="description",
            field=models.TextField(
                blank=True,
                help_text="What belongs in it, where its title leaves a doubt.",
                max_length=500,
                verbose_name="description",
            ),
        ),
    ]
