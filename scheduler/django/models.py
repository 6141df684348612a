"""Django keeps a permission only for a model, so here is one that has no table."""

from typing import Any

from django.db import models


class _NoRows(models.Manager):
    """`dumpdata` reads every model."""

    def get_queryset(self) -> Any:
        return super().get_queryset().none()


class Dashboard(models.Model):
    objects = _NoRows()

    class Meta:
        managed = False
        base_manager_name = "objects"
        default_permissions = ()
        permissions = (("use_dashboard", "Can see the dashboard and act on it"),)
