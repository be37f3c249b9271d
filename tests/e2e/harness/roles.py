"""Roles without a superuser's rights."""


def make_role(site):
    """A role that owns the status schema, and may do nothing else yet."""
    role = f"loader_{site.database}"
    site.sql(f"""CREATE ROLE {role} LOGIN;
                 REVOKE ALL ON DATABASE {site.database} FROM PUBLIC;
                 REVOKE ALL ON SCHEMA public FROM PUBLIC;
                 GRANT CONNECT ON DATABASE {site.database} TO {role};
                 GRANT USAGE ON SCHEMA public TO {role};
                 CREATE SCHEMA pgchute AUTHORIZATION {role}""")
    return role
