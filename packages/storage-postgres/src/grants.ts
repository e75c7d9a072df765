import { formatsTable, sqlTables, textsView, usersTable } from "@agent-docs/core/sql";

const relations = [formatsTable, usersTable, textsView, ...[...sqlTables.values()].map(({ name }) => name)];

/**
 * A block for the end of a migration, which leaves the tables to the roles that the host chose.
 *
 * Platforms that serve a schema to browsers give its new tables, by default privileges, to roles that nobody logs
 * in as, such as Supabase's `anon`. Those and `public` lose their rights. Any other role keeps its own, and gets on
 * new tables what it has on the users table. The view reads with the rights of its caller, not of its owner.
 */
export const settleGrants = (): string => `declare
  _relation regclass;
  _grant record;
  _owner oid := (select relowner from pg_class where oid = '${usersTable}'::regclass);
  _unchosen oid[] := array(
    select oid from pg_roles where oid <> _owner and rolname <> current_user and (
      rolname in ('anon', 'authenticated') or not rolcanlogin and oid in (
        select (aclexplode(defaclacl)).grantee from pg_default_acl where defaclobjtype = 'r'
          and defaclnamespace in (0, quote_ident(current_schema())::regnamespace))));
begin
  foreach _relation in array '{${relations.join(",")}}'::regclass[] loop
    execute format('revoke all on %s from %s', _relation,
      array_to_string('public'::text || _unchosen::regrole[]::text[], ', '));
    for _grant in select * from aclexplode((select relacl from pg_class where oid = '${usersTable}'::regclass))
      where grantee <> 0 and grantee <> all(_unchosen) and _relation <> '${formatsTable}'::regclass
    loop
      execute format('grant %s on %s to %s', _grant.privilege_type, _relation, _grant.grantee::regrole);
    end loop;
  end loop;
  if current_setting('server_version_num')::integer >= 150000 then
    alter view ${textsView} set (security_invoker = on);
  end if;
end`;
