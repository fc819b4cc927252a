# What the HSA headers do not say in a form that apigen can read. The keys are described in
# tools/apigen/internal/overlay. Run `make generate` after a change.
first_id: 256

not_errors: [HSA_STATUS_INFO_BREAK]

polls:
  - hsa_signal_load_*
  - hsa_signal_wait_*
  - hsa_amd_signal_wait_*
  - hsa_queue_load_*

roles:
  launch: [hsa_signal_store_*, hsa_signal_silent_store_*] # A doorbell is a signal, and ROCr rings it on a silent store too.
  transfer: [hsa_memory_copy, hsa_amd_memory_async_copy*, hsa_amd_memory_fill, hsa_ext_image_copy, "hsa_ext_image_??port"]
  wait: [hsa_signal_wait_*, hsa_signal_group_wait_*, hsa_amd_signal_wait_*]
  allocate:
    - hsa_memory_allocate
    - hsa_amd_memory_pool_allocate
    - hsa_amd_memory_lock*
    - hsa_amd_agents_allow_access
    - hsa_amd_vmem_handle_create
    - hsa_amd_vmem_map
  free: [hsa_memory_free, hsa_amd_memory_pool_free, hsa_amd_memory_unlock, hsa_amd_vmem_handle_release, hsa_amd_vmem_unmap]
  build: [hsa_executable_load_*code_object, hsa_executable_freeze, hsa_ext_program_finalize]

blocking: [hsa_memory_copy, hsa_amd_memory_fill, hsa_ext_image_copy, "hsa_ext_image_??port"]

# Under major version 1 the AMD table had entries put in the middle. From ROCm 6.0 on it only grew at the end.
since:
  "5.5": [hsa_amd_spm_*]
  "5.6":
    - hsa_amd_memory_async_copy_on_engine
    - hsa_amd_memory_copy_engine_status
    - hsa_amd_portable_export_dmabuf
    - hsa_amd_portable_close_dmabuf

bits:
  - hsa_agent_feature_t
  - hsa_amd_memory_pool_flag_t
  - hsa_amd_memory_pool_global_flag_t
  - hsa_amd_sdma_engine_id_t
  - hsa_amd_signal_attribute_t
  - hsa_queue_feature_t
  - hsa_region_global_flag_t

as:
  hsa_queue_type32_t: hsa_queue_type_t
  hsa_ext_image_channel_order32_t: hsa_ext_image_channel_order_t
  hsa_ext_image_channel_type32_t: hsa_ext_image_channel_type_t
  hsa_ext_sampler_addressing_mode32_t: hsa_ext_sampler_addressing_mode_t
  hsa_ext_sampler_coordinate_mode32_t: hsa_ext_sampler_coordinate_mode_t
  hsa_ext_sampler_filter_mode32_t: hsa_ext_sampler_filter_mode_t
  "*.extension": hsa_extension_t
  hsa_amd_memory_pool_allocate.flags: hsa_amd_memory_pool_flag_t
  hsa_amd_signal_create.attributes: hsa_amd_signal_attribute_t
  hsa_soft_queue_create.features: hsa_queue_feature_t

opaque:
  - hsa_queue_t # Stands for the queue, and may be gone when the call returns.
  - hsa_amd_agents_allow_access.flags # Reserved.
  - hsa_amd_queue_cu_?et_mask.cu_mask # Its length is in bits.
  - hsa_amd_signal_wait_a*.satisfying_value* # Not written after a time-out, which is no error.
  - hsa_signal_group_wait_any_*.co* # As long as the group.

counts:
  "*.consumers": num_consumers
  "*.dep_signals": num_dep_signals
  hsa_amd_agents_allow_access.agents: num_agents
  hsa_amd_interop_map_buffer.agents: num_agents
  hsa_amd_ipc_memory_attach.mapping_agents: num_agents
  hsa_amd_memory_lock*.agents: num_agent
  hsa_amd_signal_wait_a*.conds: signal_count
  hsa_amd_signal_wait_a*.signals: signal_count
  hsa_amd_signal_wait_a*.values: signal_count
  hsa_amd_svm_attributes_?et.attribute_list: attribute_count
  hsa_amd_vmem_set_access.desc: desc_cnt
  hsa_signal_group_create.signals: num_signals
  hsa_ven_amd_loader_query_segment_descriptors.segment_descriptors: num_segment_descriptors

bytes:
  hsa_amd_pointer_info.info: info # The struct starts with its own size, and has grown over releases.

queries:
  hsa_agent_info_t: [hsa_amd_agent_info_t]
  hsa_region_info_t: [hsa_amd_region_info_t]

attributes:
  HSA_AMD_AGENT_INFO_PRODUCT_NAME: char[64]
  HSA_AMD_AGENT_INFO_UUID: char[21]
  HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO: hsa_amd_memory_pool_link_info_t[] by HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS
  HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: hsa_amd_memory_pool_global_flag_t
  HSA_AMD_REGION_INFO_BASE: void*
  HSA_AMD_SYSTEM_INFO_BUILD_VERSION: const char*
  HSA_CACHE_INFO_NAME: const char* # ROCr stores a pointer where the header promises the characters.
  HSA_CODE_SYMBOL_INFO_MODULE_NAME: char[] by HSA_CODE_SYMBOL_INFO_MODULE_NAME_LENGTH
  HSA_CODE_SYMBOL_INFO_NAME: char[] by HSA_CODE_SYMBOL_INFO_NAME_LENGTH
  HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_OBJECT: void*
  HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT: void*
  HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME: char[] by HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME_LENGTH
  HSA_EXECUTABLE_SYMBOL_INFO_NAME: char[] by HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH
  HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS: void*
  # ROCr stores 32-bit image limits where the header says size_t, and its clients leave room for no more.
  HSA_EXT_AGENT_INFO_IMAGE_1D*_MAX_ELEMENTS: uint32_t
  HSA_EXT_AGENT_INFO_IMAGE_2D*_MAX_ELEMENTS: uint32_t[2]
  HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS: uint32_t[3]
  HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS: uint32_t
  HSA_EXT_AGENT_INFO_MAX_*: uint32_t
  HSA_ISA_INFO_NAME: char[] by HSA_ISA_INFO_NAME_LENGTH
  HSA_REGION_INFO_GLOBAL_FLAGS: hsa_region_global_flag_t
  HSA_VEN_AMD_AQLPROFILE_INFO_*_CMD: hsa_ven_amd_aqlprofile_descriptor_t
  HSA_VEN_AMD_AQLPROFILE_INFO_*_DATA: hsa_ven_amd_aqlprofile_info_data_t
  HSA_VEN_AMD_AQLPROFILE_INFO_*_SIZE: uint32_t
  HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_COUNTERS: uint32_t
  HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_ID: hsa_ven_amd_aqlprofile_id_query_t
  HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_*_BASE: void*
  HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI: char[] by HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH
