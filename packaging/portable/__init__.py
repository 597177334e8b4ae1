"""Packages the builds that need nothing but glibc."""
