SELECT set_config('pgchute.sql', $1, true), set_config('pgchute.feed', $2, true),
       set_config('pgchute.file_id', $3, true), set_config('pgchute.file_name', ($4::text[])[1], true)
