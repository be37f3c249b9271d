-- Sets the time zone $1 and the date style $2, where given, and returns what they were.
SELECT time_zone, date_style,
       set_config('TimeZone', coalesce($1, time_zone), true),
       set_config('DateStyle', coalesce(nullif($2, ''), date_style), true)
FROM (SELECT current_setting('TimeZone'), current_setting('DateStyle') OFFSET 0)
    AS former (time_zone, date_style)
