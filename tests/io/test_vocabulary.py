import pytest

from radiogenomics.io.sources.vocabulary import role_of, words

DESCRIPTIONS = {
    "T1": "AX T1 pre gd|T1 AXIAL MPRAGE ISOTROPIC: Processed_CaPTk|sT1W_3D_TFE|t1_fl2d_tra|"
    "Ax T1 w/o contrast|AX T1 FLAIR|t1_se_tra nativ|AX T1PRE|SagT1|T1 sans gado|T1 ohne KM|"
    "AX T1 sin contraste|T1 senza mdc|AX T1 -C|Ax T1 C-|MP-RAGE|3D IR-FSPGR|T1 no contrast|"
    "AX T1 NON-CON|AX T1 pre-contrast|T1 WO CON|T1 ohneKM",
    "T1Gd": "AX T1 POST GD FLAIR|t1 axial stealth-post : Processed_CaPTk|3D SPGR +C|Ax T1 FLAIR+C|"
    "T1W_3D_TFE CE|t1_mprage_sag_p2_iso_KM|AX T1 C+|AX T1+GAD|T1 AX CON|AX T1 W/CONTRAST|"
    "T1 MDC|AX T1 GADO|Ax FSPGR BRAVO +C|T1C+|T1+C|AX T1POST|AXT1POST|3DT1+C|3D_T1_GADO|"
    "SAG T1 MPRAGE Dotarem|t1_se_tra_gadovist|+C Ax T1|T1 con contraste|AX T1 WITH GAD|"
    "T1 AX MAGNEVIST|T1 AXIAL GAD|POSTGAD T1|MPRAGE_POST|MPRAGEpost|T1 +CM|ax t1 postcon|"
    "T1_enhanced|t1_se_tra_KM_fs|3D T1 Gd-DTPA|T1 3D GADOLINIO|AxialT1Post",
    "T2": "AX T2 FR-FSE|Axial T2 tse|T2W_TSE|Ax T2 PROPELLER|t2_blade_tra|AX FSE T2|T2TSE|"
    "AxialT2|t2_spc_sag_p2|T2FSE AX|eT2W_TSE|AX FRFSE T2",
    "FLAIR": "AX FLAIR|t2_Flair_axial|FLAIR_longTR|t2_tirm_tra_dark-fluid|t2_space_dark-fluid_sag|"
    "Sag CUBE FLAIR|AXIAL FLAIR +C|OAx T2 FLAIR|AXFLAIR|T2FLAIR|3DFLAIR|eFLAIR|sFLAIR|"
    "t2_spc_da-fl_sag|3D_Brain_VIEW_FLAIR_SHC|T2 dark fluid",
    None: "t2_fl2d_tra_hemo|Ax T2* GRE|SWI_Images|3 Plane Loc|T2 STAR|Ax T2 GRE|t2_fl3d_tra_swi|"
    "T2W_FFE|t2_fl2d_tra|AAHead_Scout",
}


@pytest.mark.parametrize("role", DESCRIPTIONS)
def test_sequences_are_known_as_radiographers_name_them(role):
    found = {name: role_of(words(name), maps=False) for name in DESCRIPTIONS[role].split("|")}
    assert found == dict.fromkeys(found, role)


@pytest.mark.parametrize("name", ["patient_no_5_t1_post", "t1-c", "casino_t1_gd", "t1-c-reg"])
def test_only_a_negation_of_the_contrast_itself_counts(name):
    assert role_of(words(name)) == "T1Gd"
