<abi-corpus version='2.1' soname='libgpusched_mpi.so.1'>
  <elf-function-symbols>
    <elf-symbol name='gpusched_mpi_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_mpi_notice' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_mpi_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_mpi_open_fortran' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_mpi_pool' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_mpi_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='libsched/mpi/cluster.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <enum-decl name='gpusched_status' id='a5dfbe68'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_OK' value='0'/>
      <enumerator name='GPUSCHED_ERROR_INVALID' value='1'/>
      <enumerator name='GPUSCHED_ERROR_NO_DEVICE' value='2'/>
      <enumerator name='GPUSCHED_ERROR_UNSUPPORTED' value='3'/>
      <enumerator name='GPUSCHED_ERROR_MEMORY' value='4'/>
      <enumerator name='GPUSCHED_ERROR_WORKER' value='5'/>
      <enumerator name='GPUSCHED_ERROR_CHUNK' value='6'/>
      <enumerator name='GPUSCHED_ERROR_CALLBACK' value='7'/>
      <enumerator name='GPUSCHED_ERROR_CANCELLED' value='8'/>
      <enumerator name='GPUSCHED_ERROR_CHECKPOINT' value='9'/>
      <enumerator name='GPUSCHED_ERROR_IO' value='10'/>
      <enumerator name='GPUSCHED_ERROR_FORKED' value='11'/>
      <enumerator name='GPUSCHED_ERROR_MPI' value='12'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='gpusched_options' size-in-bits='256' is-struct='yes' visibility='default' id='18a20f1d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='devices' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='trace' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='pin' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='reserved' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='MPI_Comm' type-id='ede5c707' id='0013bf71'/>
    <typedef-decl name='gpusched_mpi_cluster' type-id='e3faaca6' id='2b69638f'/>
    <typedef-decl name='gpusched_options' type-id='18a20f1d' id='8224ccec'/>
    <typedef-decl name='gpusched_pool' type-id='d15dca1b' id='4f9da4f0'/>
    <typedef-decl name='gpusched_status' type-id='a5dfbe68' id='40ad688c'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='2b69638f' const='yes' id='45ff9e1f'/>
    <pointer-type-def type-id='45ff9e1f' size-in-bits='64' id='66660d6f'/>
    <qualified-type-def type-id='8224ccec' const='yes' id='86711b5c'/>
    <pointer-type-def type-id='86711b5c' size-in-bits='64' id='1a0e3ac2'/>
    <pointer-type-def type-id='2b69638f' size-in-bits='64' id='071f137c'/>
    <pointer-type-def type-id='071f137c' size-in-bits='64' id='8beb7062'/>
    <pointer-type-def type-id='4f9da4f0' size-in-bits='64' id='7f6e201b'/>
    <pointer-type-def type-id='7f6f351f' size-in-bits='64' id='ede5c707'/>
    <class-decl name='gpusched_pool' is-struct='yes' visibility='default' is-declaration-only='yes' id='d15dca1b'/>
    <class-decl name='ompi_communicator_t' is-struct='yes' visibility='default' is-declaration-only='yes' id='7f6f351f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='gpusched_mpi_open' mangled-name='gpusched_mpi_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_mpi_open'>
      <parameter type-id='0013bf71' name='communicator'/>
      <parameter type-id='1a0e3ac2' name='options'/>
      <parameter type-id='8beb7062' name='cluster'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_mpi_open_fortran' mangled-name='gpusched_mpi_open_fortran' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_mpi_open_fortran'>
      <parameter type-id='95e97e5e' name='communicator'/>
      <parameter type-id='1a0e3ac2' name='options'/>
      <parameter type-id='8beb7062' name='cluster'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_mpi_close' mangled-name='gpusched_mpi_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_mpi_close'>
      <parameter type-id='071f137c' name='cluster'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gpusched_mpi_pool' mangled-name='gpusched_mpi_pool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_mpi_pool'>
      <parameter type-id='66660d6f' name='cluster'/>
      <return type-id='7f6e201b'/>
    </function-decl>
    <function-decl name='gpusched_mpi_notice' mangled-name='gpusched_mpi_notice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_mpi_notice'>
      <parameter type-id='66660d6f' name='cluster'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <class-decl name='gpusched_mpi_cluster' is-struct='yes' visibility='default' is-declaration-only='yes' id='e3faaca6'/>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/mpi/run.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='gpusched_access' id='9f734b20'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_IN' value='1'/>
      <enumerator name='GPUSCHED_OUT' value='2'/>
      <enumerator name='GPUSCHED_INOUT' value='3'/>
      <enumerator name='GPUSCHED_WHOLE' value='4'/>
    </enum-decl>
    <enum-decl name='gpusched_kind' id='4bd8a208'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_CPU' value='0'/>
      <enumerator name='GPUSCHED_CUDA' value='1'/>
    </enum-decl>
    <enum-decl name='gpusched_outcome' id='ceb4b682'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_WORKER_OK' value='0'/>
      <enumerator name='GPUSCHED_WORKER_UNUSED' value='1'/>
      <enumerator name='GPUSCHED_WORKER_FAILED' value='2'/>
      <enumerator name='GPUSCHED_WORKER_LOST' value='3'/>
      <enumerator name='GPUSCHED_WORKER_HUNG' value='4'/>
    </enum-decl>
    <enum-decl name='gpusched_policy' id='de7a98e8'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_POLICY_DEFAULT' value='0'/>
      <enumerator name='GPUSCHED_POLICY_ADAPTIVE' value='1'/>
      <enumerator name='GPUSCHED_POLICY_STATIC' value='2'/>
      <enumerator name='GPUSCHED_POLICY_WEIGHTED' value='3'/>
      <enumerator name='GPUSCHED_POLICY_DYNAMIC' value='4'/>
      <enumerator name='GPUSCHED_POLICY_GUIDED' value='5'/>
      <enumerator name='GPUSCHED_POLICY_FACTORING' value='6'/>
    </enum-decl>
    <class-decl name='gpusched_array' size-in-bits='384' is-struct='yes' visibility='default' id='9861296e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='element_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='access' type-id='e6b852e4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='halo' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_chunk' size-in-bits='512' is-struct='yes' visibility='default' id='bbabe12a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='first' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='stream' type-id='075513f9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='result' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='arrays' type-id='7acd98a2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='worker' type-id='3e0c6332' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='slot' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_job' size-in-bits='1984' is-struct='yes' visibility='default' id='1cc1a414'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='begin' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='grain' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='min_chunk' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='max_chunk' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='gpu' type-id='0c6c25cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='cpu' type-id='0c6c25cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='commit' type-id='0c6c25cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='result_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='ordered' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='repeatable' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='arrays' type-id='ee2d33db' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='array_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='setup' type-id='b071353b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='teardown' type-id='a1175677' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='policy' type-id='646282c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='chunk_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='split' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='deadline' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='total' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='total_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='merge' type-id='58c2ecf2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='checkpoint' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='checkpoint_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='tally' type-id='f9feef68' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='progress' type-id='2d67b79e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='progress_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='feed' type-id='5e371ce6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='feed_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_progress' size-in-bits='512' is-struct='yes' visibility='default' id='bcd2fdbe'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='total' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='done' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='resumed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='unfinished' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='waiting' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='rate' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='workers' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='stopping' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_report' size-in-bits='448' is-struct='yes' visibility='default' id='19f33ee3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='policy' type-id='646282c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='threads' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='chunks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='numbers' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='resumed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='failed_workers' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='worker_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='workers' type-id='4fd6562a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_setup' size-in-bits='512' is-struct='yes' visibility='default' id='0882f1ae'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='slots' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='min_chunk' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='max_chunk' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='step' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='rate' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='chunk_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_supply' size-in-bits='320' is-struct='yes' visibility='default' id='847dae36'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='begin' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='expected' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='finished' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_worker' size-in-bits='512' is-struct='yes' visibility='default' id='7e3fd01f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pool' type-id='7f6e201b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='kind' type-id='e9c56fb4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='model' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='uuid' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='pci' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='device' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='multiprocessors' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='stream' type-id='075513f9' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_worker_report' size-in-bits='1472' is-struct='yes' visibility='default' id='58336ffa'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='model' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='uuid' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='pci' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='host' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='error' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='thread' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='kind' type-id='e9c56fb4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='outcome' type-id='0b6e7936' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='chunks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='numbers' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='tally' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='retries' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='busy_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='idle_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='rate' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='timeline' type-id='b4ced8f2' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='gpusched_access' type-id='9f734b20' id='e6b852e4'/>
    <typedef-decl name='gpusched_array' type-id='9861296e' id='2557da03'/>
    <typedef-decl name='gpusched_chunk' type-id='bbabe12a' id='517f7247'/>
    <typedef-decl name='gpusched_chunk_fn' type-id='13747359' id='0c6c25cc'/>
    <typedef-decl name='gpusched_job' type-id='1cc1a414' id='03b29095'/>
    <typedef-decl name='gpusched_kind' type-id='4bd8a208' id='e9c56fb4'/>
    <typedef-decl name='gpusched_outcome' type-id='ceb4b682' id='0b6e7936'/>
    <typedef-decl name='gpusched_policy' type-id='de7a98e8' id='646282c4'/>
    <typedef-decl name='gpusched_progress' type-id='bcd2fdbe' id='ca3f813d'/>
    <typedef-decl name='gpusched_report' type-id='19f33ee3' id='b79c4418'/>
    <typedef-decl name='gpusched_setup' type-id='0882f1ae' id='5fb86d0f'/>
    <typedef-decl name='gpusched_supply' type-id='847dae36' id='80866a79'/>
    <typedef-decl name='gpusched_worker' type-id='7e3fd01f' id='2bc90a1c'/>
    <typedef-decl name='gpusched_worker_report' type-id='58336ffa' id='d7811177'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='512' id='b4ced8f2'>
      <subrange length='64' type-id='f0981eeb' id='b10be967'/>
    </array-type-def>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <pointer-type-def type-id='20f43441' size-in-bits='64' id='075513f9'/>
    <qualified-type-def type-id='2557da03' const='yes' id='279891b3'/>
    <pointer-type-def type-id='279891b3' size-in-bits='64' id='ee2d33db'/>
    <qualified-type-def type-id='517f7247' const='yes' id='9a9f8eb7'/>
    <pointer-type-def type-id='9a9f8eb7' size-in-bits='64' id='062d8127'/>
    <qualified-type-def type-id='03b29095' const='yes' id='e376d065'/>
    <pointer-type-def type-id='e376d065' size-in-bits='64' id='6309ec5d'/>
    <qualified-type-def type-id='ca3f813d' const='yes' id='7529534d'/>
    <pointer-type-def type-id='7529534d' size-in-bits='64' id='d70e4b25'/>
    <qualified-type-def type-id='2bc90a1c' const='yes' id='a851576c'/>
    <pointer-type-def type-id='a851576c' size-in-bits='64' id='3e0c6332'/>
    <qualified-type-def type-id='d7811177' const='yes' id='9bb024c7'/>
    <pointer-type-def type-id='9bb024c7' size-in-bits='64' id='034a2117'/>
    <qualified-type-def type-id='034a2117' const='yes' id='79415344'/>
    <pointer-type-def type-id='79415344' size-in-bits='64' id='4fd6562a'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <pointer-type-def type-id='b79c4418' size-in-bits='64' id='5f08d383'/>
    <pointer-type-def type-id='5f08d383' size-in-bits='64' id='43e5330b'/>
    <pointer-type-def type-id='5fb86d0f' size-in-bits='64' id='5542e624'/>
    <pointer-type-def type-id='80866a79' size-in-bits='64' id='0e6d4c1c'/>
    <pointer-type-def type-id='25b2e58d' size-in-bits='64' id='13747359'/>
    <pointer-type-def type-id='de86965c' size-in-bits='64' id='5e371ce6'/>
    <pointer-type-def type-id='28c7cbe7' size-in-bits='64' id='b071353b'/>
    <pointer-type-def type-id='b6591a5e' size-in-bits='64' id='f9feef68'/>
    <pointer-type-def type-id='66383464' size-in-bits='64' id='2d67b79e'/>
    <pointer-type-def type-id='ecfa71f3' size-in-bits='64' id='a1175677'/>
    <pointer-type-def type-id='d3554da0' size-in-bits='64' id='58c2ecf2'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <qualified-type-def type-id='eaa32e2f' const='yes' id='83be723c'/>
    <pointer-type-def type-id='83be723c' size-in-bits='64' id='7acd98a2'/>
    <class-decl name='CUstream_st' is-struct='yes' visibility='default' is-declaration-only='yes' id='20f43441'/>
    <function-decl name='gpusched_mpi_run' mangled-name='gpusched_mpi_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_mpi_run'>
      <parameter type-id='071f137c' name='cluster'/>
      <parameter type-id='6309ec5d' name='job'/>
      <parameter type-id='43e5330b' name='report'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-type size-in-bits='64' id='25b2e58d'>
      <parameter type-id='062d8127'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='de86965c'>
      <parameter type-id='d70e4b25'/>
      <parameter type-id='0e6d4c1c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='28c7cbe7'>
      <parameter type-id='3e0c6332'/>
      <parameter type-id='5542e624'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b6591a5e'>
      <parameter type-id='062d8127'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='66383464'>
      <parameter type-id='d70e4b25'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ecfa71f3'>
      <parameter type-id='3e0c6332'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d3554da0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
