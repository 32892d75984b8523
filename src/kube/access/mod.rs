//! Who may do what, and when: RBAC, the API's resources and the order of hooks.
