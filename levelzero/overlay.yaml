# What the Level Zero headers do not say in a form that apigen can read. The keys are described in
# tools/apigen/internal/overlay. Run `make generate` after a change.
first_id: 1024

# Those of Intel's driver that make events or submit work.
extensions:
  - name: zexCommandListAppendMemoryCopyWithParameters
    params:
      - &list {name: hCommandList, type: ze_command_list_handle_t}
      - {name: dstptr, type: void*}
      - {name: srcptr, type: const void*}
      - &size {name: size, type: size_t}
      - &next {name: pNext, type: const void*}
      - &wait_count {name: numWaitEvents, type: uint32_t}
      - &waits {name: phWaitEvents, type: ze_event_handle_t*, range: numWaitEvents}
      - {name: hSignalEvent, type: ze_event_handle_t}
  - name: zexCommandListAppendMemoryFillWithParameters
    params:
      - *list
      - {name: ptr, type: void*}
      - {name: pattern, type: const void*}
      - {name: patternSize, type: size_t}
      - *size
      - *next
      - {name: hEvent, type: ze_event_handle_t}
      - *wait_count
      - *waits
  - name: zexCounterBasedEventCreate
    params:
      - &context {name: hContext, type: ze_context_handle_t}
      - &device {name: hDevice, type: ze_device_handle_t}
      - {name: deviceAddress, type: uint64_t*}
      - {name: hostAddress, type: uint64_t*}
      - {name: completionValue, type: uint64_t}
      - {name: desc, type: const ze_event_desc_t*}
      - &made {name: phEvent, type: ze_event_handle_t*, direction: out}
  # Intel's descriptor has the layout and the flags of the standard one.
  - name: zexCounterBasedEventCreate2
    params: [*context, *device, {name: desc, type: const ze_event_counter_based_desc_t*}, *made]

not_errors:
  - ZE_RESULT_NOT_READY
  - ZE_RESULT_QUERY_TRUE
  - ZE_RESULT_QUERY_FALSE
  - ZE_RESULT_WARNING_DROPPED_DATA
  - ZE_RESULT_WARNING_ACTION_REQUIRED
  - ZE_RESULT_EXP_RTAS_BUILD_DEFERRED
  - ZE_RESULT_EXT_RTAS_BUILD_DEFERRED

polls:
  - ze*HostSynchronize
  - ze*QueryStatus
  - zeCommandQueueSynchronize
  - zeEventQueryKernelTimestamp

roles:
  launch:
    - zeCommandListAppendLaunch*
    - zeCommandListAppendGraphExt
    - zeCommandListImmediateAppendCommandLists*
    - zeCommandQueueExecuteCommandLists
  transfer:
    - ze*CommandListAppendMemoryCopy*
    - ze*CommandListAppendMemoryFill*
    - zeCommandListAppendImageCopy*
    - zeRTASBuilderCommandListAppendCopyExt
  wait: [ze*HostSynchronize, zeCommandQueueSynchronize, zeDeviceSynchronize]
  allocate: [zeMemAlloc*, zePhysicalMemCreate, zeVirtualMemMap]
  free: [zeMemFree*, zePhysicalMemDestroy, zeVirtualMemUnmap]
  build: [zeModuleCreate, zeModuleDynamicLink]

chains:
  link: pNext
  tags: [ze_structure_type_t]

opaque:
  # These may be device memory, or are written after the call has returned.
  - "*Indirect.pCountBuffer"
  - "*Indirect.pLaunchArgumentsBuffer"
  - zeCommandListAppendWriteGlobalTimestamp.dstptr
  - zeRTASBuilderBuildEx?.pBounds
  - zeRTASBuilderBuildEx?.pRtasBufferSizeBytes
  - zexCounterBasedEventCreate.*Address
  # No argument says how long these are.
  - zeCommandListAppendLaunchKernelWithArguments.pArguments
  - zesFirmwareGetSecurityVersionExp.pVersion
  - zetCommandListAppendMetricQueryEnd.phWaitEvents

counts:
  zeDeviceGetRuntimeRequirements.pRequirements: pSize
  zeKernelGetName.pName: pSize
  zeModuleBuildLogGetString.pBuildLog: pSize
  zesDriverEventListen*.pEvents: count
  zesFirmwareGetConsoleLogs.pFirmwareLog: pSize
  zetDeviceCreateMetricGroupsFromMetricsExp.phMetrics: metricCount
  zetDeviceGetConcurrentMetricGroupsExp.pMetricGroupsCountPerConcurrentGroup: pConcurrentGroupCount
  zetDeviceGetConcurrentMetricGroupsExp.phMetricGroups: metricGroupCount
  zetMetricCreateFromProgrammableExp*.pParameterValues: parameterCount
  zetMetricCreateFromProgrammableExp*.phMetricHandles: pMetricHandleCount

bytes:
  zeCommandListAppendMemoryFill*.pattern: pattern_size
  zexCommandListAppendMemoryFill*.pattern: patternSize
  zeKernelSetArgumentValue.pArgValue: argSize
